"""A page's forms, and what a browser sends for one (HTML Standard, "constructing the entry list")."""

import codecs
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from taintcrawl.documents.links import base_url
from taintcrawl.documents.model import Document, Element
from taintcrawl.documents.text import collapse
from taintcrawl.documents.urls import resolve_url
from taintcrawl.errors import TaintcrawlError

Entry = tuple[str, str]

_LISTED = 15


class FormError(TaintcrawlError):
    """A form cannot be filled in as asked. The message says what is there."""


@dataclass(frozen=True, slots=True)
class Form:
    element: Element
    controls: Sequence[Element]  # those that are enabled, in the page's order
    page_url: str
    base: str

    @property
    def is_multipart(self) -> bool:
        return self.element.get("enctype", "").lower() == "multipart/form-data"

    @property
    def charset(self) -> str | None:
        for name in self.element.get("accept-charset", "").replace(",", " ").split():
            with suppress(LookupError, ValueError):
                "".encode(name)  # refuses a codec that is not for text
                return codecs.lookup(name).name
        return None

    def has(self, names: Iterable[str]) -> bool:
        return {control.get("name") for control in self.controls}.issuperset(names)

    def describe(self) -> str:
        shown = (control.get("name") for control in self.controls if _type(control) != "hidden")
        names = [name[:40] for name in dict.fromkeys(shown) if name]
        where = self.element.get("action") or self.page_url
        return f"a form for {where[:100]} with {_some(names) or 'no named field'}"

    def submission(self, given: Sequence[Entry]) -> tuple[str, str, list[Entry]]:
        """Its URL, method and entries, with the given fields in place of their defaults."""
        typed: dict[str, list[str]] = defaultdict(list)
        for name, value in given:
            typed[name].append(value)
        button, entries, done = self._button(typed), list[Entry](), set[str]()
        for control in self.controls:
            name, kind = control.get("name", ""), _type(control)
            if control is button:
                entries += _button_entries(control)
            elif not name or kind in ("submit", "image", "button", "reset") or name in done:
                continue
            elif name in typed:
                done.add(name)
                entries += (
                    (name, self._offered(name, value)) for value in typed[name] if value or kind != "checkbox"
                )
            else:
                entries += ((name, value) for value in _default_values(control))
        written = (button is not None and button.get("formaction")) or self.element.get("action", "").strip()
        action = resolve_url(written, self.base) if written else self.page_url
        if action is None:
            raise FormError(
                f"the form is sent by a script, to {written[:60]!r}; use render=browser and click="
            )
        method = (button is not None and button.get("formmethod")) or self.element.get("method", "")
        return action, "POST" if method.strip().lower() == "post" else "GET", entries

    def _button(self, typed: dict[str, list[str]]) -> Element | None:
        """The one that a given field names, or else the first, as when Enter is pressed."""
        buttons = [control for control in self.controls if _type(control) in ("submit", "image")]
        named = [button for button in buttons if button.get("name") in typed]
        for button in named:
            if typed[button.get("name", "")][0] in ("", button.get("value"), _label(button)):
                return button
        if named:
            raise FormError(
                f"no button has that value; there are {_some([b.get('value', '') for b in named])}"
            )
        return next(iter(buttons), None)

    def _offered(self, name: str, value: str) -> str:
        """A choice is given by its value or its label. An unknown one might get the server's default."""
        controls = [each for each in self.controls if each.get("name") == name]
        options = [each for control in controls for each in control.iter("option")]
        choices = options or [each for each in controls if _type(each) in ("radio", "checkbox")]
        values = [_value(choice) for choice in choices]
        if not choices or value in values or (not options and len(choices) < len(controls) and not value):
            return value
        by_label = [
            _value(choice) for choice in choices if _label(choice).casefold() == collapse(value).casefold()
        ]
        if len(by_label) != 1:
            raise FormError(f"{name} offers {_some(values)}, but not {value!r}")
        return by_label[0]


def forms_of(document: Document) -> list[Form]:
    """Use it through `document.view`."""
    if not document.has_html_tree:
        return []
    owned: dict[Element | None, list[Element]] = {form: [] for form in document.tree.iter("form")}
    by_id = {form.get("id"): form for form in owned if form is not None}
    for control in document.tree.iter("input", "select", "textarea", "button") if owned else ():
        owner = (
            by_id.get(named) if (named := control.get("form")) else next(control.iterancestors("form"), None)
        )
        switched_off = (
            each.get("disabled") is not None for each in (control, *control.iterancestors("fieldset"))
        )
        if owner in owned and not any(switched_off):
            owned[owner].append(control)
    base = document.view(base_url)
    return [Form(form, controls, document.url, base) for form, controls in owned.items() if form is not None]


def _type(control: Element) -> str:
    if control.tag in ("select", "textarea"):
        return str(control.tag)
    return control.get("type", "submit" if control.tag == "button" else "text").strip().lower()


def _label(control: Element) -> str:
    holder = next(control.iterancestors("label"), control) if control.tag == "input" else control
    return collapse("".join(holder.itertext()))


def _value(control: Element) -> str:
    return control.get("value", _label(control) if control.tag == "option" else "on")


def _default_values(control: Element) -> Iterator[str]:
    kind = _type(control)
    if kind == "select":
        options = [each for each in control.iter("option") if each.get("disabled") is None]
        selected = [each for each in options if each.get("selected") is not None]
        yield from map(
            _value, selected if control.get("multiple") is not None else selected[-1:] or options[:1]
        )
    elif kind == "textarea":
        yield "".join(control.itertext()).removeprefix("\n").replace("\n", "\r\n")
    elif kind not in ("checkbox", "radio"):
        yield control.get("value", "")
    elif control.get("checked") is not None:
        yield _value(control)


def _button_entries(button: Element) -> list[Entry]:
    name = button.get("name", "")
    if _type(button) == "image":
        return [(f"{name}.{axis}" if name else axis, "0") for axis in "xy"]
    return [(name, button.get("value", ""))] if name else []


def _some(texts: Sequence[str]) -> str:
    return ", ".join(text[:40] for text in texts[:_LISTED]) + (", …" if len(texts) > _LISTED else "")
