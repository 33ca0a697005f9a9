"""What sync writes into wikitext, and how it is taken out again.

{{Extract|…|value=5}}          a directive with its value
{{Extracted|item=1|value=5}}   the parameter {{{1}}} of a target page
{{Tainted|ids=3|reason=…}}     the notice
{{Figure|pop|0301}}            {{FIGURE:pop|0301}}
<!--CALC:a / b-->5<!--/-->     {{CALC:a / b}}, and likewise a TABLE
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import mwparserfromhell
from mwparserfromhell.nodes import Template

from taintcrawl.directives.figure_calls import FIGURE_OPENING
from taintcrawl.directives.format import format_template_call
from taintcrawl.directives.kept import KeptRegexes
from taintcrawl.directives.markers import CLOSING, replaced
from taintcrawl.directives.marking import opening_comment
from taintcrawl.directives.markup import WIKITEXT
from taintcrawl.directives.outline import outline
from taintcrawl.directives.parameters import prefix_of
from taintcrawl.directives.scan import find_directives
from taintcrawl.directives.slots import page_slots, visible
from taintcrawl.directives.values import Feed
from taintcrawl.directives.wikitext import INERT_START, KEYWORD_FLAGS, Wikitext
from taintcrawl.quoting.writing import Answer, marker_changes
from taintcrawl.store.taints import StoredTaint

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
    rf"(?:\|\s*+default\s*+=(?P<default>{_VALUE}))?\|\s*+value\s*+=(?P<value>{_VALUE})\}}\}})",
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
    text = replaced(text, [(*found.span(), _parameter(found)) for found in _live(_ITEM, text)])
    if figure_template:
        calls = _live(_calls_of(figure_template), text)
        text = replaced(text, [(*found.span(), "{{FIGURE:") for found in calls])
    return replaced(text, [(*found.span(), "") for found in _live(_NOTICE, text)])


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
    return replaced(text, [(*found.span(), "{{" + figure_template + "|") for found in _live(_FIGURE, text)])


def noticed_ids(text: str) -> set[int]:
    return {int(number) for found in _live(_NOTICE, text) for number in re.findall(r"\d{1,18}", found["ids"])}


def with_room(text: str, title: str, kept: KeptRegexes = ()) -> str:
    """Each directive and calculation in a form that a stock wiki can show, and that has room for a value."""
    changes = []
    for slot in page_slots(text, title, kept):
        written = text[slot.start : slot.end]
        if slot.directive and not (slot.marker or _IS_CALL.match(written)):
            changes.append((slot.start, slot.end, format_template_call(slot.directive)))
        elif slot.call and slot.call.kind != "FIGURE" and not slot.marker and "{{" not in written[2:]:
            changes.append((slot.start, slot.end, opening_comment(written) + CLOSING))
    return replaced(text, changes)


def with_values(text: str, title: str, answers: Sequence[Answer], kept: KeptRegexes = ()) -> str:
    """The page has been given room. Where there is no answer yet, whatever it shows stays."""
    changes = list(marker_changes(answers))
    for slot, value in ((each.slot, each.markup) for each in answers):
        if slot.directive and not slot.marker and value is not None:
            call = _set_value(text[slot.start : slot.end], value)
            read_back = find_directives(call, title, max_follows=len(text), kept=kept)
            if [each.directive for each in read_back] != [slot.directive]:
                call = f"{format_template_call(slot.directive)[:-2]}|value={value}}}}}"
            changes.append((slot.start, slot.end, call))
    return replaced(text, changes)


def with_notice(text: str, taints: Sequence[StoredTaint]) -> str:
    """A notice that is up to date stays where an editor has put it."""
    if noticed_ids(text) == {taint.id for taint in taints}:
        return text
    text = replaced(text, [(*found.span(), "") for found in _live(_NOTICE, text)])
    if not taints:
        return text
    reasons = "; ".join(
        f"{taint.cause}: {taint.detail[:_LONGEST_REASON]}"
        + (f" ({taint.url[:_LONGEST_REASON]})" if taint.url else "")
        for taint in taints[-_REASONS_SHOWN:]
    )
    ids = ",".join(str(taint.id) for taint in taints)
    # Any page can be transcluded, and its notice must not show on the pages that do so.
    return f"<noinclude>{{{{Tainted|ids={ids}|reason={WIKITEXT.escape(reasons)}}}}}\n</noinclude>{text}"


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


def items_in(text: str) -> dict[str, str]:
    """What a target page shows for each of its parameters."""
    return {found["item"].strip(): visible(WIKITEXT, found["value"]) for found in _live(_ITEM, text)}


def edited_items(old: str, new: str) -> dict[str, str]:
    """The parameters for which a person has typed another value, or has taken ours out again."""
    had = {(found["item"].strip(), visible(WIKITEXT, found["value"])) for found in _live(_ITEM, old)}
    has = {(found["item"].strip(), visible(WIKITEXT, found["value"])) for found in _live(_ITEM, new)}
    if had and not has and as_authored(old) == as_authored(new):
        has = {(item, "") for item, _ in had}
    return {item: value for item, value in has - had if item in dict(had)}


def with_items(text: str, title: str, aimed: Sequence[Feed]) -> str:
    """A target page with the values of the directives that are aimed at it, except the disputed ones."""
    if not (aimed := [replace(feed, values=None) if feed.claims else feed for feed in aimed]):
        return text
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
    text = replaced(text, [(*found.span(), new) for found, new in refreshed if new])
    changes = []
    for place in outline(text, title, transcluded=False):
        if place.parameter:
            default = None if place.default_start is None else text[place.default_start : place.end - 3]
            if new := call(place.parameter, default):
                changes.append((place.start, place.end, new))
    return replaced(text, changes)


def _parameters(aimed: Sequence[Feed]) -> dict[str, str]:
    shown = (
        {"*": ", ".join(feed.as_wikitext() for feed in aimed if feed.values)}
        if any(f.values for f in aimed) and not any(f.claims for f in aimed)
        else {}
    )
    for feed in aimed:
        if feed.values:
            prefix = prefix_of(feed.directive)
            items = {name: WIKITEXT.escape(item) for name, item in feed.values.by_parameter().items()}
            shown |= {
                prefix + name: item
                for name, item in ({"1": feed.as_wikitext()} if feed.directive.template else items).items()
            }
            shown.setdefault(prefix + "*", feed.as_wikitext())
    return shown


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


def _live(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches outside comments, <nowiki> and <pre>."""
    page, position = Wikitext(text), 0
    while found := pattern.search(text, position):
        position = found.end() if found["ours"] else page.inert_end(found)
        if found["ours"]:
            yield found
