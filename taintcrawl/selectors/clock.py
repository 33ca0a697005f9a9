"""The time limits on one selector, and on reading one document.

libxml2 and libxslt cannot be interrupted, so the timer's signal ends the whole worker process. It counts
processor time: a busy machine must not taint a page.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_seconds = _reading_seconds = 0.0


def set_limits(selector_seconds: float, reading_seconds: float) -> None:
    """Arm the clocks. Only a worker process may call this."""
    global _seconds, _reading_seconds
    _seconds, _reading_seconds = selector_seconds, reading_seconds


def restart_reading_clock() -> None:
    """The parent reads from the signal which clock has run out. Outside a worker it does nothing."""
    if _reading_seconds:
        signal.setitimer(signal.ITIMER_VIRTUAL, _reading_seconds)


@contextmanager
def selector_clock() -> Iterator[None]:
    """Wrap one run of an untrusted regex, XPath or stylesheet. Outside a worker it does nothing."""
    if not _seconds or signal.getitimer(signal.ITIMER_PROF)[0]:
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, _seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
