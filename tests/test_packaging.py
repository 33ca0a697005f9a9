"""Installing outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.checkout import copy_checkout

pytestmark = pytest.mark.slow
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_wheel(checkout):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", checkout / "dist", checkout)
    return next((checkout / "dist").glob("*.whl"))


def as_git_url(checkout):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_install_adds_one_package_and_runs_the_demo(tmp_path, package):
    checkout, target = copy_checkout(tmp_path / "checkout"), tmp_path / "installed"
    files = {
        Path(folder, name).relative_to(checkout)
        for folder, _, names in os.walk(checkout / "taintcrawl", followlinks=True)
        for name in names
    }
    run(*PIP, "install", *OFFLINE, "--target", target, package(checkout))
    assert {path.name for path in target.iterdir() if path.suffix != ".dist-info"} == {"bin", "taintcrawl"}
    assert [file for file in files if not (target / file).is_file()] == []
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(target)}}
    where = run(sys.executable, "-c", "import taintcrawl.spiders as s; print(s.__file__)", **elsewhere)
    assert where.startswith(str(target))
    assert "5 594 340 inhabitants" in run(target / "bin" / "taintcrawl", "demo", **elsewhere)
