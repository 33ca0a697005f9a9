"""The templates that make a stock wiki show values and notices."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from taintcrawl.config import Config
from taintcrawl.directives.titles import normalize_title
from taintcrawl.directives.views import SCALES, SHOWS
from taintcrawl.errors import TaintcrawlError
from taintcrawl.wiki.client import Wiki
from taintcrawl.wiki.data_pages import REVIEW_CATEGORY, error_text

_CATEGORY = "Category:Pages whose source has changed"
_SHOWS_VALUE = "{{{value|}}}"
_PICK = "{{{ {{{?}}} |{{{!|}}}}}}"
_SCALE = "{{{scale|}}}"
_SOURCE = {"src": "The address of the source.", "follow": "The text of a link to follow from there."}
_VALUE = {"value": "The figure. taintcrawl keeps it up to date, and leaves a correction standing."}
_VIEW = {
    "show": f"What to show: {', '.join(SHOWS)}.",
    "format": "A locale to write numbers and dates in, such as en or de-CH.",
    "decimals": "Round to so many decimals.",
    "digits": "Round to so many significant digits.",
    "scale": f"Count in this unit: {', '.join(SCALES)}.",
    "sign": "none leaves the sign out.",
}


@dataclass(frozen=True, slots=True)
class SetUpPage:
    body: str | None  # what its callers get; None for a category
    description: str
    parameters: Mapping[str, str] = field(default_factory=dict)  # the first is required

    def text(self, *, has_template_data: bool) -> str:
        if self.body is None:
            return f"__HIDDENCAT__{self.description}"
        parameters = {
            name: {"description": words, "type": "url" if name == "src" else "line", "required": not index}
            for index, (name, words) in enumerate(self.parameters.items())
        }
        data = json.dumps(
            {"description": self.description, "format": "inline", "params": parameters}, indent=1
        )
        # Without the extension the tag would show as text.
        tag = f"<templatedata>\n{data}\n</templatedata>"
        about = tag if has_template_data else f'{self.description}<div style="display:none">{tag}</div>'
        return f"<includeonly>{self.body}</includeonly><noinclude>{about}</noinclude>"


PAGES = {
    "Template:Extract": SetUpPage(
        _SHOWS_VALUE,
        "Shows a figure that taintcrawl reads from a source.",
        {
            **_SOURCE,
            "row": "The label of the figure's row.",
            "column": "The heading of its column, or latest.",
            "extract": "A selector or a regex, in place of a row and a column.",
            "max-change": "A change that needs a review, such as 10%.",
            "name": "A name for other pages to show it by.",
            **_VIEW,
            **_VALUE,
        },
    ),
    "Template:Extracted": SetUpPage(
        _SHOWS_VALUE,
        "Shows one item that a directive on another page reads.",
        {"item": "The item's number or name.", "default": "What to show without the item.", **_VALUE},
    ),
    "Template:Taint": SetUpPage(
        "",
        "Shows nothing. taintcrawl asks for a review when the source changes.",
        {
            **_SOURCE,
            "scope": "A selector for the part to watch.",
            "ignore": "A selector for a part to leave out.",
        },
    ),
    "Template:Tainted": SetUpPage(
        '<div class="taintcrawl-notice mw-collapsible mw-collapsed noprint" role="note" '
        'style="float:right;clear:right;max-width:22em;font-size:85%;color:#54595d">'
        "A source needs a look.&nbsp;"
        '<div class="mw-collapsible-content">{{{reason|}}}<br>Remove this notice when you have compared '
        f"the page with it. </div></div>[[{_CATEGORY}]]",
        "The notice that taintcrawl puts on a page. Removing it from the page clears the taint.",
        {"ids": "The numbers of the taints.", "reason": "What has happened to the source."},
    ),
    _CATEGORY: SetUpPage(None, "taintcrawl has asked for a review of these pages."),
}


@dataclass(frozen=True, slots=True)
class FigureTemplate:
    name: str  # without its namespace
    is_foreign: bool  # the wiki has a template of its own by that name
    obstacle: str | None  # why figures cannot be shown with it
    is_outdated: bool = False  # an earlier release made it, which had fewer options


def _figure_pages(name: str) -> dict[str, SetUpPage]:
    def if_later_options(then: str, otherwise: str) -> str:
        given = "{{{digits|}}}" + _SCALE + "{{{sign|}}}{{{period|}}}"
        return "{{" + f"{name}/pick|?=x{given}|x={otherwise}|!={then}" + "}}"

    # padleft only trims here. `show` names the view to fall back on, and a scaled figure has none.
    show = "{{padleft:{{{show|}}}|0}}{{" + name + "/pick|?=x{{{show|}}}|x=value}}"
    later = "/{{{digits|}}}/" + _SCALE + "/{{{sign|}}}/{{urlencode:{{{period|}}}}}"
    lookup = (
        "{{" + name + "/data/{{padleft:{{{1|}}}|0}}|key=k{{urlencode:{{{2|{{{key|}}}}}}}}"
        f"|show={if_later_options('none', show)}|view={show}"
        "/{{{format|}}}/{{{decimals|}}}"
        + if_later_options(later, "")
        + f"|none={error_text('no such key')}"
        + "}}"
    )
    parameters = {
        "1": "The name of the dataset.",
        "2": "The key of a row.",
        **_VIEW,
        "period": "An earlier period.",
    }
    return {
        f"Template:{name}": SetUpPage(lookup, "Shows a figure that taintcrawl keeps up to date.", parameters),
        f"Template:{name}/pick": SetUpPage(_PICK, "Gives the argument that ? names, or else the argument !."),
        REVIEW_CATEGORY: SetUpPage(
            None, "These pages show a figure that taintcrawl holds, or does not know."
        ),
    }


def find_figure_template(wiki: Wiki, config: Config) -> FigureTemplate:
    title = normalize_title(f"Template:{config.wiki_figure_template.removeprefix('Template:')}")
    name, obstacle, is_outdated = title.removeprefix("Template:"), None, False
    for page in wiki.pages_by_title({title, f"{title}/pick"}):
        if page.page_id is None:
            obstacle = f"the wiki has no {page.title}; run `taintcrawl wiki setup`"
        elif (f"{name}/data/" if page.title == title else "{{{?}}}") not in page.text:
            advice = "name another in TAINTCRAWL_WIKI_FIGURE_TEMPLATE and run `taintcrawl wiki setup`"
            return FigureTemplate(name, True, f"{page.title} is the wiki's own template; {advice}")
        elif page.title == title:
            is_outdated = _SCALE not in page.text
    return FigureTemplate(name, False, obstacle, is_outdated)


def set_up(wiki: Wiki, figure_template: FigureTemplate) -> Iterator[tuple[str, str]]:
    """Create the missing pages, renew those that the bot wrote last, and say what became of each."""
    wanted = PAGES | ({} if figure_template.is_foreign else _figure_pages(figure_template.name))
    extensions = wiki.call("query", meta="siteinfo", siprop="extensions")["query"]["extensions"]
    has_template_data = any(each.get("name") == "TemplateData" for each in extensions)
    for page in wiki.pages_by_title(set(wanted)):
        text = wanted[page.title].text(has_template_data=has_template_data)
        if page.text != text and (page.page_id is None or page.author == wiki.user):
            wiki.edit(page, text, "Set up taintcrawl")
            yield page.title, "updated" if page.page_id else "created"
        else:
            yield page.title, "exists"


def require_templates(wiki: Wiki) -> None:
    """Without them, an edit would replace each value with a red link or with somebody else's template."""
    for page in wiki.pages_by_title(set(PAGES) - {_CATEGORY}):
        if page.page_id is None:
            raise TaintcrawlError(f"the wiki has no {page.title}; run `taintcrawl wiki setup`")
        if PAGES[page.title].body == _SHOWS_VALUE and "{{{value" not in page.text:
            raise TaintcrawlError(
                f"{page.title} does not show {_SHOWS_VALUE}; move it away and run `taintcrawl wiki setup`"
            )
