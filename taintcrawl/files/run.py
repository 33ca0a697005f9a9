"""One run over some files: their markers go into a store in memory, and through the same checks as any."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs
from sqlalchemy import Connection, select, true

from taintcrawl.checking.model import Cause
from taintcrawl.checking.verdict import fingerprint
from taintcrawl.config import Config
from taintcrawl.destinations import PageText
from taintcrawl.destinations.folder import Folder
from taintcrawl.directives.figure_calls import FigureCall
from taintcrawl.directives.formulas import Input
from taintcrawl.directives.markers import OPENING, replaced
from taintcrawl.directives.model import Directive
from taintcrawl.directives.slots import Slot, marked_slots
from taintcrawl.files.findings import Finding, MarkerState, Trouble, finding_for, trouble_of
from taintcrawl.files.lock import Lock, Subject
from taintcrawl.files.recording import Recorder
from taintcrawl.files.restoring import restore
from taintcrawl.quoting.quoted import Quoted, quote_call
from taintcrawl.quoting.quotes import Quote, agreed, shown_in
from taintcrawl.quoting.writing import answer_slots, marker_changes
from taintcrawl.services.trial import check_scratch
from taintcrawl.store import figures, schema, taints
from taintcrawl.store.claims import note_claims
from taintcrawl.store.database import Database
from taintcrawl.store.directives import replace_directives
from taintcrawl.store.figure_views import by_subject, load_for_calls
from taintcrawl.store.quotes import Quotes, want_series
from taintcrawl.store.slots import quote_slots
from taintcrawl.store.stored_directives import directives_where


@dataclass(slots=True)
class File:
    """A file with its markers, and what the run has found for them."""

    page: PageText
    slots: list[Slot]
    findings: list[Finding] = field(default_factory=list)  # one for each slot
    new_text: str = ""
    settled: set[str] = field(default_factory=set)  # the subjects that nothing is wrong with


class FilesRun:
    def __init__(self, folder: Folder, lock: Lock, database: Database, config: Config) -> None:
        """`database` is from Database.scratch()."""
        pages = folder.pages_with(OPENING)
        self.files = [File(each, marked_slots(each.text, each.markup, config.max_follows)) for each in pages]
        self._lock, self._database, self._config = lock, database, config
        self._datasets: dict[str, tuple[str, Directive]] = {}
        for file in self.files:
            file.slots = [
                replace(slot, directive=None, fault=fault) if (fault := self._refusal(file, slot)) else slot
                for slot in file.slots
            ]
        self._slots = {file.page.title: file.slots for file in self.files}
        self._names = {slot.directive.name for file in self.files for slot in file.slots if slot.directive}
        self._records, self._others = self._share_out(folder)
        self._is_shared = any(record.state is None for record in self._others)  # they show named figures
        self._quotes, self._remembered = Quotes(), Quotes()

    def _refusal(self, file: File, slot: Slot) -> str | None:
        if not (directive := slot.directive):
            return None
        if directive.dst or directive.template:
            return "dst=, template= and message= name pages of a wiki, and a file has none"
        if directive.key_column:
            title, first = self._datasets.setdefault(str(directive.name), (file.page.title, directive))
            if first.key() != directive.key():
                return f"{title} already has another dataset named {directive.name}"
        return None

    def _share_out(self, folder: Folder) -> tuple[dict[tuple[str, str], Subject], list[Subject]]:
        """The lock's records for this run's markers, and the others that it keeps.

        A marker that has moved to another file, or whose file has been renamed, takes its record along.
        A record is dropped only if its marker can be neither outside the run nor a malformed one.
        """
        wanted = {(title, slot.subject) for title, slots in self._slots.items() for slot in slots}
        records, others, left = {}, [], list[Subject]()
        for record in self._lock.subjects:
            if (record.file, record.subject) in wanted:
                records[record.file, record.subject] = record
            elif record.file not in self._slots and Path(record.file).exists():
                others.append(record)
            else:
                left.append(record)
        last = {record.subject: record for record in left}
        moved = {place for place in wanted - records.keys() if place[1] in last}
        for title, subject in moved:
            records[title, subject] = structs.replace(last[subject], file=title)
        taken = {last[subject].place for _, subject in moved}
        is_unsure = others or any(slot.fault for slots in self._slots.values() for slot in slots)
        kept = [
            each for each in left if each.place not in taken and (is_unsure or not folder.covers(each.file))
        ]
        return records, others + kept

    def check(self) -> None:
        with self._database.write() as connection:
            self._load(connection, time.time())
        check_scratch(self._database, self._config)

    def _load(self, connection: Connection, now: float) -> None:
        held: dict[str, list[Directive]] = {}
        for title, slots in self._slots.items():
            own = [slot.directive for slot in slots if slot.directive and self._holder(title, slot) == title]
            held[title] = sorted(own, key=lambda each: each.hides_sign)  # the last of a key is stored
        replace_directives(connection, held, now)
        records = {
            stored.id: (stored, record)
            for stored in directives_where(connection, true())
            if (record := self._records.get((stored.page, stored.directive.key())))
        }
        restore(connection, self._lock, records, now)
        before: dict[str, dict[str, tuple[tuple[str, str], ...]]] = {}
        for (title, subject), record in self._records.items():
            before.setdefault(title, {})[subject] = record.shown
            if record.quote:
                self._quotes[title, fingerprint(subject)] = record.quote
        self._quotes |= note_claims(connection, self._slots, before, self._quotes, now)
        subjects = dict(self._calls())
        by_name = load_for_calls(connection, (call for calls in subjects.values() for call in calls))
        quoted = ((calls, self._quotes.get(place, Quote())) for place, calls in subjects.items())
        want_series(connection, quoted, by_name, now)

    def _holder(self, title: str, slot: Slot) -> str:
        """A dataset that several files declare alike is read once."""
        is_dataset = slot.directive and slot.directive.key_column
        return self._datasets[str(slot.directive.name)][0] if slot.directive and is_dataset else title

    def _calls(self) -> Iterator[tuple[tuple[str, str], list[FigureCall]]]:
        for title, slots in self._slots.items():
            for subject, calls in by_subject(slot.call for slot in slots if slot.call).items():
                yield (title, fingerprint(subject)), calls

    def accept(self) -> None:
        """Take the held values and the changes of this run's files. Other files' keys stay held."""
        now, subjects = time.time(), dict(self._calls())
        calls = [call for each in subjects.values() for call in each]
        with self._database.write() as connection:
            found = [each for each in taints.taints_where(connection, taints.IS_OPEN) if not each.dataset]
            reviewed = [each for each in found if each.cause in (Cause.GUARD, Cause.CHANGED)]
            if holding := [each for each in reviewed if each.held is not None]:
                taints.accept_held(connection, holding, "", now)
            taints.clear_taints(connection, [each.id for each in reviewed], "", now)
            by_name = load_for_calls(connection, calls)
            shown = {held for each in subjects.values() for held in quote_call(each, by_name).waiting}
            for name in self._datasets:
                keys = {held.key for held in shown if held.name == name and held.key}
                figures.accept_keys(
                    connection,
                    name,
                    keys if self._is_shared else figures.waiting_keys(connection, name),
                    "",
                    now,
                )
            by_name = load_for_calls(connection, calls)
            for place, each in subjects.items():
                if (given := quote_call(each, by_name)).entry or given.rows:
                    self._quotes[place] = agreed(each, given)

    def weigh(self, *, takes_first_looks: bool) -> None:
        """Fill in each file's findings and new text."""
        with self._database.read() as connection:
            quoted, self._remembered = quote_slots(connection, self._slots, self._quotes)
            troubles = self._troubles(connection, takes_first_looks)
            reasons = self._reasons(connection, quoted)
        for file in self.files:
            title, text = file.page.title, file.page.text
            answers = {
                each.slot.start: each
                for each in answer_slots(text, file.page.markup, file.slots, quoted[title])
            }
            file.findings, unsettled = [], set()
            for slot in file.slots:
                given = quoted[self._holder(title, slot)].get(slot.subject, Quoted())
                own = [troubles[each.id] for each in given.readers if each.id in troubles]
                own += [
                    (MarkerState.BROKEN, f"no directive is named {each.name} in the files of this run")
                    for each in (slot.call.inputs if slot.call else ())
                    if each.name not in self._names
                ]
                answer = answers.get(slot.start)
                file.findings.append(finding_for(title, slot, answer, given, own, reasons))
                if own or given.is_disputed or (answer and answer.fault):
                    unsettled.add(slot.subject)
            file.settled = {slot.subject for slot in file.slots} - unsettled
            writable = [each for each in answers.values() if each.slot.subject in file.settled]
            file.new_text = replaced(text, marker_changes(writable))

    def _troubles(self, connection: Connection, takes_first_looks: bool) -> dict[int, Trouble]:
        by_directive: dict[int | None, list[taints.StoredTaint]] = {}
        for taint in taints.taints_where(connection, taints.IS_OPEN):
            by_directive.setdefault(taint.directive, []).append(taint)
        problems = dict(connection.execute(select(schema.directives.c.id, schema.directives.c.problem)).all())
        found = {}
        for stored in directives_where(connection, true()):
            own = by_directive.get(stored.id, [])
            if trouble := trouble_of(stored, own, problems[stored.id]):
                found[stored.id] = trouble
            elif not takes_first_looks and any(each.cause is Cause.NEW for each in own):
                found[stored.id] = (
                    MarkerState.UNCHECKED,
                    "the lock has no earlier version of it: run with --write",
                )
        return found

    def _reasons(
        self, connection: Connection, quoted: dict[str, dict[str, Quoted]]
    ) -> dict[tuple[str, str], str]:
        """Why each key that a file shows is held, by name and key."""
        shown = {
            (held.name, held.key)
            for page in quoted.values()
            for each in page.values()
            for held in each.waiting
        }
        return {
            (name, key): f"{name}[{key}]: {entry.hold.reason}"
            for name in self._datasets
            for key, entry in figures.load_entries(
                connection, name, [k for n, k in shown if n == name]
            ).items()
            if entry.hold
        }

    def new_lock(self, written: set[str]) -> Lock:
        """Once the files with these titles have their new texts."""
        with self._database.read() as connection:
            recorder = Recorder(connection, self._config)
            subjects = [each for file in self.files for each in self._subjects(file, recorder, written)]
            calls = [call for _, each in self._calls() for call in each]
            series = [each for call in calls if call.looks_back for each in call.needs]
            # A dataset's figures outlast its marker while a file shows them, as the next one's baseline.
            names = {*self._datasets, *(each.name for call in calls for each in call.inputs)}
            if self._is_shared:  # other files may show any figure or earlier period that the lock has
                series += [Input(each.dataset, each.key) for each in self._lock.keys if each.entry.series]
                names |= {each.dataset for each in self._lock.keys}
            return recorder.lock([*self._others, *subjects], names, series, self._lock)

    def _subjects(self, file: File, recorder: Recorder, written: set[str]) -> Iterator[Subject]:
        """What is not settled keeps its old record, so that the next run finds the same."""
        title, limit = file.page.title, self._config.max_follows
        shown = shown_in(
            marked_slots(file.new_text, file.page.markup, limit) if title in written else file.slots
        )
        by_key: dict[str, list[Slot]] = {}
        for slot in file.slots:
            if not slot.fault and self._holder(title, slot) == title:
                by_key.setdefault(slot.subject, []).append(slot)
        for subject, slots in by_key.items():
            old = self._records.get((title, subject))
            if subject in file.settled:
                new = recorder.subject(title, slots, old, self._remembered.get((title, fingerprint(subject))))
                yield structs.replace(new, shown=tuple(shown.get(subject, ())))
            elif old:
                yield old
