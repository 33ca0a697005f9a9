"""Everything that a program can depend on, as flat lists of text, so that a removal shows as a lost line."""

import dataclasses
import inspect
import re

import click
from fastapi.testclient import TestClient

import taintcrawl
from taintcrawl.cli import main
from taintcrawl.config import Config
from taintcrawl.directives import names
from taintcrawl.store.database import Database
from taintcrawl.web.app import make_app
from tests.support.commands import cli_json

ORIGIN = "http://127.0.0.41:18041"
_COMMANDS = [
    *(["status"], ["sources"], ["show", "Held"], ["history", "Chain"], ["diff", "Changed"]),
    *(["site", "list"], ["site", "documents"], ["site", "purges"], ["search", "census", "--facets"]),
    *(["subscriptions"], ["matches", "headings"], ["formats"], ["formats", "--documents"]),
    *(["timeline", f"{ORIGIN}/changed"], ["similar", f"{ORIGIN}/changed"], ["conversations"]),
    *(["prune", "--dry-run"], ["try", "{{EXTRACT:%s/list|Latest|//b}}" % ORIGIN], ["check", "--force"]),
    *(["suggest", f"{ORIGIN}/r2", "120"], ["site", "crawl"], ["clear", "Changed"]),
]
_ANSWERS = ["pages", "pages/Held", "history/Chain", "revisions/Chain", "sources", "taints", "taints/1"]


def commands(command=main, path="taintcrawl"):
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield from (f"{path} argument {place} of {each.nargs}" for place, each in enumerate(arguments))
    for each in command.params:
        spellings = ["argument"] if each in arguments else each.opts + each.secondary_opts
        for spelling in spellings:
            yield f"{path} {spelling}"
            yield from (f"{path} {spelling} {choice}" for choice in getattr(each.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def _properties(schema, named, path="", within=()):
    """The path of each field from the top of a body."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        for field, inner in named[name].get("properties", {}).items() if name not in within else ():
            yield f"{path} .{field}"
            yield from _properties(inner, named, f"{path} .{field}", (*within, name))
    for inner in filter(None, (schema.get("items"), *schema.get("anyOf", ()))):
        yield from _properties(inner, named, path, within)


def routes():
    """By path, parameter and field. The names of our classes and functions are no promise."""
    with Database.scratch() as database:
        described = make_app(database, Config()).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {re.sub(r'{[^/]*}', '*', path)}")
            asked = (each["name"] for each in operation.get("parameters", ()) if each["in"] == "query")
            yield from (f"{route} takes {name}" for name in asked)
            for verb, body in (
                ("takes", operation.get("requestBody")),
                ("gives", operation["responses"].get("200")),
            ):
                schema = (body or {}).get("content", {}).get("application/json", {}).get("schema", {})
                fields = _properties(schema, described["components"]["schemas"])
                yield from (f"{route} {verb}{place}" for place in fields)


def _parameters(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        where = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
        if each.name != "self":
            yield f"{name}({each.name}) {where}" + (
                "" if each.default is each.empty else f" = {each.default!r}"
            )


def python_names():
    for name in taintcrawl.__all__:
        found = getattr(taintcrawl, name)
        yield name
        if inspect.isfunction(found):
            yield from _parameters(name, found)
        elif dataclasses.is_dataclass(found):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(found))
        elif issubclass(found, taintcrawl.TaintcrawlError):
            yield f"{name} is a TaintcrawlError"
    for name, method in inspect.getmembers(taintcrawl.Store, inspect.isfunction):
        if not name.startswith("_"):
            yield from _parameters(f"Store.{name}", method)
    yield f"SourceSpider.only_by_name = {taintcrawl.SourceSpider.only_by_name}"


def _fields(value, path):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path} .{name}"
            yield from _fields(inner, f"{path} .{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, path)


def json_fields():
    """Needs the released store, and its site."""
    with Database.open(Config.load({}).store) as database:
        client = TestClient(make_app(database, Config.load({})), base_url="http://127.0.0.1")
        for path in _ANSWERS:
            yield from _fields(client.get(f"/api/{path}").json(), f"/api/{path}")
    for command in _COMMANDS:
        yield from _fields(cli_json(*command), " ".join(command[:2]))


STATIC = {
    "arguments": lambda: [
        *names.SINGLE,
        *names.REPEATABLE,
        *(f"{name} repeats" for name in names.REPEATABLE),
    ],
    "commands": commands,
    "routes": routes,
    "settings": lambda: Config().as_settings(),
    "python": python_names,
}
