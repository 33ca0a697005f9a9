"""A figure from a sentence, a list item or a card."""

import re
from functools import lru_cache
from itertools import islice

from taintcrawl.documents.model import Element
from taintcrawl.figures.model import Figure, Setting, Witness, clipped, clipped_all, name_of
from taintcrawl.figures.order import COMPARISON, as_witnesses, days_of, sure_period, title_period
from taintcrawl.figures.page_text import RANKS, PageText
from taintcrawl.quantities.dates import date_spans, without_dates
from taintcrawl.quantities.labels import TRENDS, all_stems, has_content, names_period, read_label
from taintcrawl.quantities.numbers import settled, sure_number
from taintcrawl.quantities.periods import Period, read_part, read_period
from taintcrawl.quantities.shapes import Shape, shape_of, spans_of
from taintcrawl.quantities.units import read_unit, unit_beside
from taintcrawl.quantities.words import KNOWN

_REACH = 300  # characters on each side
_KEPT = 150
_LINES = 3  # on each side
_OF_NEWS = frozenset({"li", "a", "article", *RANKS})
RANK = re.compile(r"^\d{1,3}[.)](?: (?=[^\W\d])|$)")  # of an entry in a list that is numbered by hand
_MOST_WORDS = 14
SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z]{2})(?<!\b\w)[.!?](?= [^a-z\d]|$)|(?<=\d)\.(?= [A-Z]|$)|[;|•·。]")
_CONJUNCTION = " (?:and|but|while|compared|und|sowie|et|og) "
_CLAUSE_END = re.compile(f", |[，、]|{_CONJUNCTION}| [-–—] ")
_NEW_CLAUSE = re.compile(f"{_CONJUNCTION}$")
_WORD = re.compile(r"[^\W\d_]{2}|[\u2e80-\u9fff\uac00-\ud7af]")
_NEXT_UNIT = re.compile(r" ?(?:per cent|[%‰$€£¥]|[^\W\d]+)(?: (?:[%$€£¥]|[^\W\d]+))?")
_PER_TIME = re.compile(r"(?i)(?: [^\W\d]+)?(?: per | ?/ ?)(hour|day|week|month|year)\b")
_NUMBERED_NAME = re.compile(r"(?:^|(?<=[a-z] ))[A-Z][A-Z&]{2,5} $|\b[Tt]he [A-Z][a-z]+ $")
_SYMBOL = re.compile(r" ([^\W\d_pre])(?:[.,;]? *$|/)")  # a unit of one letter, and no flag for "provisional"
_COMPARES = re.compile(rf"\b(?:{KNOWN['labels']['comparisons']})\b")
_LONGEST_ENTRY = 120
_MOST_OWN_WORDS = 4
_OWN_UNIT = re.compile(r" ?/?[^\s\d(\[]+(?: [^\s\d]+)?")  # all that follows the figure of "Bei: 250 kwa lita"


def own_label(value: str) -> str:
    """The words of a value that is a label and its figures: "Norway: 5.5", "Oslo 717 454" or "120 cases"."""
    if len(value) > _LONGEST_ENTRY or value.endswith(" ago") or not re.search(r"\d", value):
        return ""
    label, colon, rest = value.replace("：", ": ").rpartition(": ")
    if not colon or shape_of(rest) is not Shape.NUMBER:
        worded = [each for each in _between_amounts(value) if _is_label(each) and _names_something(each)]
        is_entry = _amounts_in(value) and len(worded) == 1 and len(worded[0].split()) <= _MOST_OWN_WORDS
        label = worded[0] if is_entry else ""
    return label.strip(" -–—,") if _is_label(label) and not names_period(label.strip()) else ""


def is_sentence(value: str) -> bool:
    """Whether it has figures among several words."""
    return len(value) < 1000 and any(map(str.isdecimal, value)) and len(_WORD.findall(value)) > 8


def figure_in_text(page: PageText, start: int, end: int, text: str, element: Element) -> Figure:
    first, last = page.line_at(start), page.line_at(max(end - 1, start))
    before = page.text[max(page.line_starts[first], start - _REACH) : start]
    after = page.text[end : min(page.line_starts[last + 1] - 1, end + _REACH)]
    lead, tail = SENTENCE_END.split(before)[-1], SENTENCE_END.split(after)[0]
    following = _NEXT_UNIT.match(after)
    units = unit_beside(before[-4:].lstrip("0123456789,.%") + " " + (following[0] if following else ""))
    if per := _PER_TIME.match(after):
        units |= {f"per {per[1].lower()}"}
    labels = _near_words(lead, tail)
    if labels and (symbol := _SYMBOL.match(after)):
        labels += (symbol[1],)
    # The entries round a headline in a list are no labels of it.
    is_entry = element.tag == "li" and shape_of(text) is Shape.TEXT
    if not is_entry and not any(_names_something(label) for label in labels):
        labels += _label_lines(page, first, last, element)
    titles = clipped_all(page.headings_above(start))
    units = units.union(*map(read_unit, labels))
    when = "" if shape_of(text) is Shape.DATE else _period_words((*labels, lead[-150:], tail[:150]))
    when = when or ("" if shape_of(text) is Shape.DATE else title_period(titles))
    beside = (*page.lines[max(first - _LINES, 0) : first], *page.lines[last + 1 : last + 1 + _LINES])
    neighbours = [Witness(label, line) for line in beside if (label := own_label(line))]
    # In a list of headlines, each new one pushes the others down.
    if shape_of(text) is Shape.TEXT and not any(
        each.tag in _OF_NEWS for each in (element, element.getparent()) if each is not None
    ):
        neighbours += (Witness("", clipped(line)) for line in beside if is_sentence(line))
    return Figure(
        text,
        settled(sure_number(text), None),
        clipped(when),
        *days_of(sure_period(read_period(when))),
        setting=Setting.TEXT,
        rows=clipped_all(RANK.sub("", each) for each in labels),
        titles=titles,
        units=tuple(sorted(units)),
        witnesses=_earlier_lines(page.lines[first], text, beside) if when and first == last else (),
        neighbours=tuple(neighbours),
        around=(clipped(before[-_KEPT:]), clipped(after[:_KEPT])),
        name=name_of(element),
    )


def _earlier_lines(own: str, text: str, lines: tuple[str, ...]) -> tuple[Witness, ...]:
    """Those that say the same of an earlier period, as in a list of "2023: 4 390" and "2024: 4 520"."""
    period, amount, words = _dated_amount(own[:_REACH])
    if not period or amount not in text:
        return ()
    dated = (_dated_amount(line) for line in lines if len(line) < _REACH)
    alike = ((when, each) for when, each, its in dated if when and its == words)
    return as_witnesses(
        {when: each for when, each in alike if when.frequency == period.frequency and when < period}
    )


@lru_cache(maxsize=1024)
def _dated_amount(line: str) -> tuple[Period | None, str, frozenset[str]]:
    """Its period, its one figure and its other words."""
    if len(amounts := _amounts_in(line)) != 1:
        return None, "", frozenset()
    rest = " ".join(_between_amounts(line)).strip(" :.")
    return sure_period(read_period(rest)), line[slice(*amounts[0])], all_stems([rest])


def figure_in_line(text: str, before: str, after: str) -> Figure:
    """For a file that is too large to be read as a whole a second time."""
    labels = _near_words(before[-_REACH:], after[:_REACH])
    around = clipped(before[-_KEPT:]), clipped(after[:_KEPT])
    number = settled(sure_number(text), None)
    return Figure(text, number, setting=Setting.TEXT, rows=clipped_all(labels), around=around)


def _names_something(label: str) -> bool:
    """Whether a label says what is counted, and not only in which unit."""
    return not unit_beside(label) or len(label.split()) > 2 or not unit_beside(label.split()[0])


def _period_words(texts: tuple[str, ...]) -> str:
    for text in (COMPARISON.sub("", each) for each in texts):
        if spans := date_spans(text):
            return text[slice(*spans[0])]
        if read_part(plain := text.strip(" :")) or (read_period(plain) and not _amounts_in(plain)):
            return plain
    return ""


def _amounts_in(text: str) -> list[tuple[int, int]]:
    """The numbers that are figures, unlike a year or the 1 of "Region 1:"."""
    return [
        (start, end)
        for start, end in spans_of(Shape.NUMBER, text)
        if not re.fullmatch(r"(?:19|20)\d\d", text[start:end])
        and not _ends_with_acronym(text[:start], text[start:end])
        and not (end - start < 3 and re.match(r" ?:|\+|-\w|[^\W\d]", text[end:]))
    ]


def _ends_with_acronym(before: str, number: str) -> bool:
    """The 100 of "The FTSE 100" is part of a name. That of "USD 100" or "TOTAL CASES 100" is a figure."""
    name = _NUMBERED_NAME.search(before[-20:])
    return bool(name and number.isdecimal() and number.endswith("0") and not unit_beside(name[0]))


def _between_amounts(text: str) -> list[str]:
    edges = [0, *(edge for span in _amounts_in(text) for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _near_words(lead: str, tail: str) -> tuple[str, ...]:
    """The words of its own clause, up to the next figure on each side."""
    # A small number just before the figure belongs to its label, as in "Region 1 500".
    if re.search(r"[^\W\d] \d\d? $", without_dates(lead, "_")):
        lead = f"{lead.rstrip()}: "
    leading, trailing = _between_amounts(lead), _between_amounts(tail)
    before, after = _CLAUSE_END.split(leading[-1].rstrip(" -–—,"))[-1], _CLAUSE_END.split(trailing[0])[0]
    # In "7 were negative and 5 were positive", each figure has its own clause.
    if len(leading) > 1 and _NEW_CLAUSE.search(leading[-1]) and _is_label(after) and len(after.split()) > 1:
        before = ""
    # In "Active 12 Cured 14" each label comes first, and in "12 active 14 cured" last.
    is_unit = _OWN_UNIT.fullmatch(tail) and not all_stems([tail]) <= TRENDS
    if _is_label(before) and (
        (before.rstrip().endswith(":") and not is_unit)
        or (len(trailing) > 1 and after == trailing[0] and not trailing[-1].strip())
    ):
        after = ""
    elif _is_label(after) and len(leading) > 1 and not leading[0].strip():
        before = ""
    if not _is_label(before) and not (_is_label(after) and len(after.split()) > 1):
        before = next(filter(_is_label, reversed(leading)), "")
    before = (
        before.rpartition("(")[2] if before.count("(") > before.count(")") and _is_label(after) else before
    )
    after = after.partition("(")[0] if after.count("(") > after.count(")") else after
    near = (" ".join(before.split()[-_MOST_WORDS:]), " ".join(after.split()[:_MOST_WORDS]))
    labels = [label.strip(" :") for label in near if _is_label(label)]
    return tuple([label for label in labels if has_content(label)] or labels[:1])


def far_clauses(figure: Figure) -> tuple[str, str]:
    """The clause before its own and the one after it, where they have no figure and compare nothing."""
    lead, tail = (SENTENCE_END.split(side)[at] for side, at in zip(figure.around, (-1, 0), strict=True))
    clauses = ("".join(_CLAUSE_END.split(lead)[-2:-1]), "".join(_CLAUSE_END.split(tail)[1:2]))
    first, last = ("" if _amounts_in(each) or _COMPARES.search(each) else each for each in clauses)
    return first, last


def _is_label(text: str) -> bool:
    return bool(_WORD.search(text) and read_label(text).core) or names_period(text.strip(" :"))


def _label_lines(page: PageText, first: int, last: int, element: Element) -> tuple[str, ...]:
    """For a figure on a line of its own: the line above or below, in the nearest element with words."""
    for holder in islice((element, *element.iterancestors()), 8):
        if not (span := page.span(holder)):
            continue
        top, bottom = page.line_at(span[0]), page.line_at(max(span[1] - 1, span[0]))
        above = [line for line in page.lines[max(top, first - 3) : first] if _is_caption(line)][-1:]
        below = [line for line in page.lines[last + 1 : min(bottom, last + 3) + 1] if _is_caption(line)][:1]
        above = [line for line in above if line not in page.headlines]
        is_alone = not any(
            _is_figure_line(page.lines[at])
            for at in range(max(top, first - 3), min(bottom, last + 3) + 1)
            if not first <= at <= last
        )
        if holder.tag == "dl" or (holder.tag == "body" and is_alone):
            return tuple(above)  # what follows is just the next thing on the page
        if not above and not below:
            continue
        if bottom - top < 4 and is_alone:
            return (*above, *below)
        is_below = _is_figure_line(page.lines[top]) or (
            _is_figure_line(page.lines[bottom - 1]) and _is_caption(page.lines[bottom]) and _is_title(holder)
        )
        return tuple((below or above) if is_below else (above or below))
    return ()


def _is_title(holder: Element) -> bool:
    """Whether it starts with a heading of its own, which is then no figure's label."""
    tags = [child.tag for child in holder.iterchildren("*")]
    return bool(tags) and tags[0] in ("h1", "h2", "h3", "h4") and tags.count(tags[0]) == 1


def _is_figure_line(line: str) -> bool:
    return shape_of(line) is not Shape.TEXT


def _is_caption(line: str) -> bool:
    return len(line) < 160 and _is_label(line) and (not _is_figure_line(line) or names_period(line))
