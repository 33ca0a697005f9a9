"""A copy of the checkout, for tools that write into theirs."""

import shutil

from tests.support.shared import CHECKOUT


def copy_checkout(destination):
    leftovers = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "build", "dist", "*.db*", "tests", "docs"
    )
    return shutil.copytree(CHECKOUT, destination, symlinks=True, ignore=leftovers)
