"""One Chromium for all the tests of a process. Each connects to it, and gets contexts of its own.

Playwright itself is started for each test, as it keeps an event loop running in the test's thread.
"""

import atexit
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.processes import started, wait_until

_QUIET = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# As Playwright starts it: a page from the back-forward cache never loads, and a tab behind another stalls.
_PREDICTABLE = [
    "--disable-back-forward-cache",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
]


@cache
def _address():
    atexit.register((stack := ExitStack()).close)
    profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--hide-scrollbars",
        *_QUIET,
        *_PREDICTABLE,
    ]
    # Nothing but loopback resolves, so the browser's own services reach nobody.
    options += [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*",
        "--no-proxy-server",
    ]
    command = [
        shutil.which("chromium"),
        *options,
        "--remote-debugging-port=0",
        f"--user-data-dir={profile}",
        "about:blank",
    ]
    stack.enter_context(started(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    written = Path(profile, "DevToolsActivePort")
    port, path = wait_until(
        lambda: written.exists() and written.read_text().split()[1:] and written.read_text().split()
    )
    return f"ws://127.0.0.1:{port}{path}"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.connect_over_cdp(_address())
        try:
            yield browser
        finally:
            browser.close()  # its contexts, and the connection
