"""What sync writes into wikitext, and how it is taken out again.

{{Extract|…|value=5}}          a directive with its value
{{Extracted|item=1|value=5}}   the parameter {{{1}}} of a target page
{{Tainted|ids=3|reason=…}}     the notice
{{Figure|pop|0301}}            {{FIGURE:pop|0301}}
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import mwparserfromhell
from mwparserfromhell.nodes import Template

from taintcrawl.directives.figure_calls import FIGURE_OPENING
from taintcrawl.directives.format import format_template_call
from taintcrawl.directives.kept import KeptRegexes
from taintcrawl.directives.markup.wiki import escape_wikitext
from taintcrawl.directives.outline import outline
from taintcrawl.directives.parameters import prefix_of
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.values import Feed
from taintcrawl.directives.wikitext import INERT_START, KEYWORD_FLAGS, Wikitext
from taintcrawl.store.taints import StoredTaint

Replacement = tuple[int, int, str]

# What we write is escaped, so these hold no braces but those of one call of the directive's template.
_VALUE = r"[^{}|]*+(?:\{\{[^{}]*+\}\}[^{}|]*+)*+"
_NOTICE = re.compile(
    rf"{INERT_START}|(?P<ours>(?P<wrapped><noinclude>)?"
    # An editor who reorders the notice, or adds a remark to it, has not removed it.
    rf"\{{\{{\s*+(?:template\s*+:\s*+)?tainted\s*+(?:\|(?!\s*+ids\s*+=){_VALUE})*+"
    rf"\|\s*+ids\s*+=(?P<ids>[\d,\s]*+){_VALUE}(?:\|{_VALUE})*+\}}\}}\n?(?(wrapped)</noinclude>))",
    KEYWORD_FLAGS,
)
_ITEM = re.compile(
    rf"{INERT_START}|(?P<ours>\{{\{{\s*+extracted\s*+\|\s*+item\s*+=(?P<item>[^{{}}|]++)"
    rf"(?:\|\s*+default\s*+=(?P<default>{_VALUE}))?\|\s*+value\s*+={_VALUE}\}}\}})",
    KEYWORD_FLAGS,
)
_BOTS = re.compile(
    rf"{INERT_START}|(?P<ours>\{{\{{\s*+(?:template:)?(?P<no>no)?bots\s*+(?P<rules>\|[^{{}}]*+)?\}}\}})",
    KEYWORD_FLAGS,
)
_FIGURE = re.compile(rf"{INERT_START}|(?P<ours>{FIGURE_OPENING.pattern})", KEYWORD_FLAGS)
_IS_CALL = re.compile(r"\{\{[^:|]*\|")
_REASONS_SHOWN = 5
_LONGEST_REASON = 300


def as_authored(text: str, figure_template: str | None = None) -> str:
    """The page as the store keeps it: with no notice, and with its parameters and figures back."""
    text = _replace(text, [(*found.span(), _parameter(found)) for found in _live(_ITEM, text)])
    if figure_template:
        calls = _live(_calls_of(figure_template), text)
        text = _replace(text, [(*found.span(), "{{FIGURE:") for found in calls])
    return _replace(text, [(*found.span(), "") for found in _live(_NOTICE, text)])


def _parameter(item: re.Match[str]) -> str:
    return "{{{" + item["item"].strip() + ("" if item["default"] is None else f"|{item['default']}") + "}}}"


@cache
def _calls_of(template: str) -> re.Pattern[str]:
    name = f"(?-i:[{re.escape(template[0].lower())}{re.escape(template[0])}]"
    name += "[ _]+".join(map(re.escape, template[1:].split(" "))) + ")"
    return re.compile(
        rf"{INERT_START}|(?P<ours>(?<!\{{)\{{\{{\s*+(?:template\s*+:\s*+)?{name}\s*+\|(?:\s*+1\s*+=)?)",
        KEYWORD_FLAGS,
    )


def with_figure_calls(text: str, figure_template: str) -> str:
    """A stock wiki knows no {{FIGURE:…}}, but it can call a template."""
    return _replace(text, [(*found.span(), "{{" + figure_template + "|") for found in _live(_FIGURE, text)])


def noticed_ids(text: str) -> set[int]:
    return {int(number) for found in _live(_NOTICE, text) for number in re.findall(r"\d{1,18}", found["ids"])}


def with_values(
    text: str, title: str, own: Mapping[str, Feed], aimed: Sequence[Feed], kept: KeptRegexes = ()
) -> str:
    """Where a directive has no values yet, whatever the page shows stays."""
    if aimed:
        text = _with_items(text, title, aimed)
    changes = []
    for found in find_directives(text, title, max_follows=len(text), kept=kept):
        if found.directive:
            written = text[found.start : found.end]
            call = written if _IS_CALL.match(written) else format_template_call(found.directive)
            feed = own.get(found.directive.key())
            if feed and feed.values:
                call = _set_value(call, _shown(feed))
                if [
                    each.directive for each in find_directives(call, title, max_follows=len(text), kept=kept)
                ] != [found.directive]:
                    call = f"{format_template_call(found.directive)[:-2]}|value={_shown(feed)}}}}}"
            changes.append((found.start, found.end, call))
    return _replace(text, changes)


def with_notice(text: str, taints: Sequence[StoredTaint]) -> str:
    """A notice that is up to date stays where an editor has put it."""
    if noticed_ids(text) == {taint.id for taint in taints}:
        return text
    text = _replace(text, [(*found.span(), "") for found in _live(_NOTICE, text)])
    if not taints:
        return text
    reasons = "; ".join(
        f"{taint.cause}: {taint.detail[:_LONGEST_REASON]}"
        + (f" ({taint.url[:_LONGEST_REASON]})" if taint.url else "")
        for taint in taints[-_REASONS_SHOWN:]
    )
    ids = ",".join(str(taint.id) for taint in taints)
    # Any page can be transcluded, and its notice must not show on the pages that do so.
    return f"<noinclude>{{{{Tainted|ids={ids}|reason={escaped(reasons)}}}}}\n</noinclude>{text}"


def bars_bots(text: str, account: str) -> bool:
    """{{nobots}}, {{bots|deny=…}} and {{bots|allow=…}}."""
    ours = {"all", "taintcrawl", account.lower()}
    for found in _live(_BOTS, text):
        rules = {
            name.strip(): {each.strip() for each in listed.replace("_", " ").split(",")}
            for name, _, listed in (rule.partition("=") for rule in (found["rules"] or "").lower().split("|"))
        }
        if found["no"] or ours & rules.get("deny", set()) or not ours & rules.get("allow", ours):
            return True
    return False


def _with_items(text: str, title: str, aimed: Sequence[Feed]) -> str:
    shown = _parameters(aimed)
    answered = {prefix_of(feed.directive) for feed in aimed if feed.values}

    def call(name: str, default: str | None) -> str | None:
        # A parameter that no directive fills may be a template's own, which its callers fill.
        value = shown.get(name)
        if value is None or not re.fullmatch(_VALUE, default or ""):
            return None
        return (
            f"{{{{Extracted|item={name}{'' if default is None else f'|default={default}'}|value={value}}}}}"
        )

    def refresh(item: re.Match[str]) -> str | None:
        name, default = item["item"].strip(), item["default"]
        has_gone = name not in shown and name[: name.find(".") + 1] in answered
        return _parameter(item) if has_gone and default is not None else call(name, default)

    refreshed = ((found, refresh(found)) for found in _live(_ITEM, text))
    text = _replace(text, [(*found.span(), new) for found, new in refreshed if new])
    changes = []
    for place in outline(text, title, transcluded=False):
        if place.parameter:
            default = None if place.default_start is None else text[place.default_start : place.end - 3]
            if new := call(place.parameter, default):
                changes.append((place.start, place.end, new))
    return _replace(text, changes)


def _parameters(aimed: Sequence[Feed]) -> dict[str, str]:
    shown = (
        {"*": ", ".join(_shown(feed) for feed in aimed if feed.values)}
        if any(f.values for f in aimed)
        else {}
    )
    for feed in aimed:
        if feed.values:
            prefix = prefix_of(feed.directive)
            items = {name: escaped(item) for name, item in feed.values.by_parameter().items()}
            shown |= {
                prefix + name: item
                for name, item in ({"1": _shown(feed)} if feed.directive.template else items).items()
            }
            shown.setdefault(prefix + "*", _shown(feed))
    return shown


def _shown(feed: Feed) -> str:
    """The items joined, or a call that has the wiki itself pass them through the template or message."""
    assert feed.values is not None
    items, template = [escaped(item) for item in feed.values.items], feed.directive.template
    if template is None:
        return ", ".join(items).rstrip()
    if template.startswith("MediaWiki:"):
        return "{{" + "|".join([template.replace("MediaWiki:", "int:", 1), *items]) + "}}"
    named = (f"{name}={escaped(item)}" for name, item in feed.values.by_parameter().items())
    return "{{" + "|".join([template, *named, f"*={', '.join(items)}"]) + "}}"


def _set_value(call: str, value: str) -> str:
    """Leaves the rest of the call as its author wrote it."""
    nodes = mwparserfromhell.parse(call).nodes
    if len(nodes) != 1 or not isinstance(nodes[0], Template):
        return ""
    name = next(
        (str(p.name).strip() for p in nodes[0].params if str(p.name).strip().lower() == "value"), "value"
    )
    if not nodes[0].has(name) or str(nodes[0].get(name).value).strip() != value:
        nodes[0].add(name, value, showkey=True)
    return str(nodes[0])


def escaped(text: str) -> str:
    # MediaWiki saves text in this normal form; any other would look like a change on every sync.
    return escape_wikitext(unicodedata.normalize("NFC", text))


def _live(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches outside comments, <nowiki> and <pre>."""
    page, position = Wikitext(text), 0
    while found := pattern.search(text, position):
        position = found.end() if found["ours"] else page.inert_end(found)
        if found["ours"]:
            yield found


def _replace(text: str, changes: Sequence[Replacement]) -> str:
    """A change that overlaps an earlier one is left out."""
    parts, position = [], 0
    for start, end, new in sorted(changes):
        if start >= position:
            parts += [text[position:start], new]
            position = end
    return "".join(parts) + text[position:]
