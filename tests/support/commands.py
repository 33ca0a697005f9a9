"""Running the command line, in this process or in its own."""

import json
import subprocess
import sys

from click.testing import CliRunner

from taintcrawl.cli import main
from tests.support.shared import CHECKOUT

TAINTCRAWL = [sys.executable, "-m", "taintcrawl"]
SCRAPY = [sys.executable, "-m", "scrapy"]


def cli(*arguments, input=None, status=0):
    result = CliRunner().invoke(main, [str(each) for each in arguments], input=input, catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result


def cli_json(*arguments, status=0):
    return [json.loads(line) for line in cli(*arguments, "--json", status=status).stdout.splitlines()]


def scrapy(*arguments, status=0):
    done = subprocess.run([*SCRAPY, *arguments], cwd=CHECKOUT, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done
