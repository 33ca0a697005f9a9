"""Checking the markers of some files, and writing what may be written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from taintcrawl.config import Config
from taintcrawl.destinations.folder import Folder, replace_file
from taintcrawl.files.findings import Finding, MarkerState
from taintcrawl.files.lock import read_lock
from taintcrawl.files.run import FilesRun
from taintcrawl.store.database import Database


@dataclass(frozen=True, slots=True)
class Refreshed:
    findings: list[Finding]
    written: set[str]  # the files whose stale figures are now current

    def is_done(self, finding: Finding) -> bool:
        """Whether it is current, or has been made so."""
        return finding.state is MarkerState.CURRENT or (
            finding.state is MarkerState.STALE and finding.file in self.written
        )


def refresh_files(
    paths: Sequence[Path], lock_path: Path, config: Config, *, write: bool = False, accept: bool = False
) -> Refreshed:
    folder, lock = Folder(paths, config.max_page_bytes), read_lock(lock_path)
    with Database.scratch() as database:
        run = FilesRun(folder, lock, database, config)
        run.check()
        if accept:
            run.accept()
        run.weigh(takes_first_looks=write)
        written = _write(run, folder) if write else set()
        if write and (lock_path.exists() or any(file.slots for file in run.files)):
            text = run.new_lock(written).text()
            if not lock_path.exists() or text != lock.text():
                replace_file(lock_path, text)
        findings = [each for file in run.files for each in file.findings]
        if any(each.state is MarkerState.HELD for each in findings) and not accept:
            findings = _with_held_values(run, findings)
    return Refreshed(findings, written)


def _write(run: FilesRun, folder: Folder) -> set[str]:
    written = set()
    for file in (each for each in run.files if each.new_text != each.page.text):
        if refusal := folder.write(file.page, file.new_text):
            file.findings = [
                replace(each, detail=f"not written: {refusal}") if each.state is MarkerState.STALE else each
                for each in file.findings
            ]
        else:
            written.add(file.page.title)
    return written


def _with_held_values(run: FilesRun, findings: list[Finding]) -> list[Finding]:
    """What --accept would write, found by accepting in the store that is about to be thrown away."""
    run.accept()
    run.weigh(takes_first_looks=True)
    after = (each for file in run.files for each in file.findings)
    return [
        replace(each, new=accepted.new) if each.state is MarkerState.HELD else each
        for each, accepted in zip(findings, after, strict=True)
    ]
