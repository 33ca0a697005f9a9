"""The YAML job files of urlwatch and of its fork, webchanges. Nothing in them is ever run."""

import json
from collections.abc import Iterator
from typing import Any

import yaml

from taintcrawl.errors import TaintcrawlError
from taintcrawl.importers.model import Remark
from taintcrawl.importers.watches import Watch, as_text, json_selector

_CARRIED = {
    "kind",
    "name",
    "note",
    "url",
    "navigate",
    "use_browser",
    "filter",
    "filters",
    "enabled",
    "method",
}
# These only turn a document into comparable text, which the content digest does by itself.
_NEEDLESS_FILTERS = {
    *("html2text", "pdf2text", "pypdf", "csv2text", "strip", "striplines", "beautify", "absolute_links"),
    *("format-json", "jsontoyaml", "format-xml", "pretty-xml", "sha1sum", "sha256sum"),
}
_ATTRIBUTE_FILTERS = {"element-by-id": "id", "element-by-class": "class", "element-by-style": "style"}
_MAIN_OPTIONS = ("selector", "path", "query", "id", "class", "style", "tag")


def read_jobs(data: bytes, where: str) -> Iterator[Watch | Remark]:
    try:
        documents = list(yaml.safe_load_all(data))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # PyYAML's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise TaintcrawlError(f"not valid YAML{place}: {getattr(error, 'problem', error)}") from error
    jobs = [job for each in documents for job in (each if isinstance(each, list) else [each]) if job]
    if not any(isinstance(job, dict) and job.keys() & {"url", "navigate", "command"} for job in jobs):
        raise TaintcrawlError(
            "the YAML holds no urlwatch or webchanges job: none has url, navigate or command"
        )
    for number, job in enumerate(jobs, 1):
        if isinstance(job, dict):
            name = as_text(job.get("name"))
            yield _watch(job, name, f"{where}, job {number}" + (f" ({name[:80]!r})" if name else ""))
        else:
            yield Remark(f"{where}, job {number}", "skipped: not a job")


def _watch(job: dict[Any, Any], name: str, where: str) -> Watch | Remark:
    if "command" in job:
        return Remark(where, "skipped: shell commands are never run")
    if job.get("enabled") is False:
        return Remark(where, "skipped: the job is disabled")
    if job.get("data") or as_text(job.get("method")).upper() not in ("", "GET"):
        return Remark(where, "skipped: only GET requests are made")
    watch = Watch(
        where,
        url=as_text(job.get("url") or job.get("navigate")),
        name=name,
        note=as_text(job.get("note")),
        browser=bool(job.get("navigate") or job.get("use_browser")),
        dropped=[as_text(key) for key in job if key not in _CARRIED],
    )
    for kind, options in _filters(job.get("filter") or job.get("filters")):
        if kind not in _NEEDLESS_FILTERS:
            _carry_filter(watch, kind, options)
    return watch


def _filters(written: object) -> Iterator[tuple[str, object]]:
    if isinstance(written, str):  # the old form, "css:#main,html2text"
        for step in written.split(","):
            kind, _, option = step.partition(":")
            yield kind.strip(), option
    elif written:
        for entry in written if isinstance(written, list) else [written]:
            steps = entry.items() if isinstance(entry, dict) else [(entry, None)]
            yield from ((as_text(kind), options) for kind, options in steps)


def _carry_filter(watch: Watch, kind: str, written: object) -> None:
    options = dict(written) if isinstance(written, dict) else {"selector": written}
    main = next((as_text(options.pop(name)) for name in _MAIN_OPTIONS if name in options), "")
    selector = _selector(kind, main) if main else None
    if selector is None:
        watch.dropped.append(f"the filter {kind}")
        return
    if watch.scope:
        watch.dropped.append(f"the filter {kind}, which narrows an earlier one")
        return
    watch.scope = selector
    if kind in ("css", "xpath") and (excluded := as_text(options.pop("exclude", None))):
        watch.ignores.append(f"{kind}:{excluded}")
    watch.dropped += [f"{as_text(name)} of the filter {kind}" for name in options if name != "method"]


def _selector(kind: str, argument: str) -> str | None:
    if kind in ("css", "xpath"):
        return f"{kind}:{argument}"
    if kind == "element-by-tag":
        return f"css:{argument}"
    if kind in _ATTRIBUTE_FILTERS:
        return f"css:[{_ATTRIBUTE_FILTERS[kind]}={json.dumps(argument, ensure_ascii=False)}]"
    return json_selector(argument) if kind == "jq" else None
