"""What the package imports is declared, and its shells stay thin."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions

from taintcrawl.features import FEATURES, load
from tests.support.shared import CHECKOUT

SOURCES = [
    path for folder in ("taintcrawl", "spiders", "pipelines") for path in (CHECKOUT / folder).rglob("*.py")
]


def plain(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_every_import_is_declared():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    wanted = [extras[name] for name in extras.keys() - {"test", "lint", "benchmarks"}]
    declared = {plain(each) for group in (project["dependencies"], *wanted) for each in group}
    imported = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Import):
            imported.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, "taintcrawl", "compression", "backports"}
    providers = packages_distributions()
    assert [name for name in imported if not declared & set(map(plain, providers[name]))] == []


def test_no_installed_package_is_under_the_gpl():
    def licence(metadata):
        classifiers = [each for each in metadata.get_all("Classifier", []) if each.startswith("License")]
        return " ".join(
            [metadata.get("License-Expression", ""), metadata.get("License", "")[:80], *classifiers]
        )

    assert [each.name for each in distributions() if re.search(r"\bA?GPL", licence(each.metadata))] == []


def test_the_shells_open_no_transaction():
    shells = [path for path in SOURCES if path.relative_to(CHECKOUT).parts[1] in ("cli", "web")]
    assert shells
    assert [path for path in shells if re.search(r"\.(read|write|connect)\(.*\) as ", path.read_text())] == []


def test_every_hook_of_a_feature_exists():
    assert all(load(path) is not None for feature in FEATURES for path in feature.hooks.values())


def test_help_and_status_load_no_feature(store):
    script = """
import sys, taintcrawl.cli
for arguments in (["--help"], ["status"]):
    taintcrawl.cli.main(arguments, standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert (
        re.findall(r"taintcrawl\.(?:archive|catalogue|demo|files|importers|wiki)\S*|\bscrapy\b", loaded) == []
    )
