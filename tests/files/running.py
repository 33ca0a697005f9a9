"""Shorthand for tests of `taintcrawl files`."""

import subprocess
from pathlib import Path

from tests.support.commands import cli_json


def states(*arguments, status=None):
    return [each["state"] for each in cli_json("files", *(arguments or ["."]), status=status)]


def write(*options, status=0):
    return states("--write", *options, ".", status=status)


def git(*arguments):
    command = ["git", "-c", "user.name=Keeper", "-c", "user.email=keeper@example.org", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def text_of(name):
    return Path(name).read_bytes().decode()
