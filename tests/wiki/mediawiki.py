"""A real MediaWiki from Debian's package, on SQLite and PHP's own server."""

import atexit
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

import lxml.html
import mwclient

from tests.support.commands import cli, cli_json
from tests.support.processes import free_port, is_listening, started, wait_until

HOME = Path("/usr/share/mediawiki")
NO_SERVER = "http://127.0.0.1:0"
PASSWORD = "a password for tests"
BOT_PASSWORD = "0123456789abcdefghijklmnopqrstuv"

# Files in the wiki's folder let a test bring on lag, a rate limit, short answers, or an edit at a bad moment.
SETTINGS = r"""
$wgEnableEmail = $wgPingback = $wgUseInstantCommons = false;
$wgJobRunRate = 0;
$wgMainCacheType = CACHE_DB;
$wgCacheDirectory = __DIR__ . '/cache';
$wgLocalisationCacheConf['store'] = 'array';
$wgLocalisationCacheConf['manualRecache'] = is_file(__DIR__ . '/cache/en.l10n.php');
$wgPasswordDefault = 'B';
$wgRateLimits = file_exists(__DIR__ . '/rate-limit')
    ? ['edit' => ['&can-bypass' => false, 'user' => [1, 2]]] : [];
if (file_exists(__DIR__ . '/private')) { $wgGroupPermissions['*']['read'] = false; }
if (file_exists(__DIR__ . '/short-answers')) { $wgAPIMaxResultSize = 3000; }
if (file_exists(__DIR__ . '/template-data')) { wfLoadExtension('TemplateData'); }
if (file_exists(__DIR__ . '/few-nodes')) { $wgMaxPPNodeCount = 20000; }
$wgHooks['ApiMaxLagInfo'][] = function (&$info) {
    if (@unlink(__DIR__ . '/lag')) { $info['lag'] = 60; }
};
"""


class RunningWiki:
    def __init__(self, folder, port):
        self.maintain = partial(maintain, folder)
        self.folder = folder
        self.api = f"http://127.0.0.1:{port}/api.php"
        self.editor = mwclient.Site(f"127.0.0.1:{port}", "/", scheme="http")
        self.editor.login("Editor", PASSWORD)

    def act(self, action, **parameters):
        return self.editor.api(action, token=self.editor.get_token("csrf"), **parameters)

    def save(self, title, text):
        self.act("edit", title=title, text=text)

    def latest(self, title):
        """The page's last revision, or None."""
        options = {"prop": "revisions", "rvprop": "ids|content|user|comment", "formatversion": 2}
        return self.editor.api("query", titles=title, **options)["query"]["pages"][0].get(
            "revisions", [None]
        )[0]

    def text(self, title):
        return self.latest(title)["content"]

    def view(self, title):
        """What a reader gets, once the wiki's jobs have run: the text, and the categories."""
        return self.render(self.text(title), title)

    def cached_html(self, title):
        return self.editor.api("parse", page=title, formatversion=2)["parse"]["text"]

    def render(self, text, title="Any page"):
        parsed = self.editor.api("parse", text=text, title=title, formatversion=2)["parse"]
        words = lxml.html.fromstring(parsed["text"]).text_content().split()
        return " ".join(words), [each["category"] for each in parsed["categories"]]

    @contextmanager
    def condition(self, name):
        (self.folder / name).touch()
        try:
            yield self.folder / name
        finally:
            (self.folder / name).unlink(missing_ok=True)


@cache
def scratch_folder(purpose):
    folder = Path(tempfile.mkdtemp(prefix=f"mediawiki-{purpose}-"))
    atexit.register(shutil.rmtree, folder)
    return folder


def php():
    """Compiling MediaWiki takes longer than most requests, so every process shares what has been compiled."""
    return ["php", "-d", "opcache.enable_cli=1", "-d", f"opcache.file_cache={scratch_folder('compiled')}"]


def maintain(folder, script, *arguments, input=None):
    command = [*php(), HOME / "maintenance" / script, *arguments]
    environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}
    done = subprocess.run(command, env=environment, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@cache
def installed():
    """Installing takes seconds, so it is done once, and each test gets a copy."""
    folder = scratch_folder("installed")
    where = [f"--dbpath={folder}", f"--confpath={folder}", f"--server={NO_SERVER}", "--scriptpath="]
    what = ["--dbtype=sqlite", f"--pass={PASSWORD}", "--skins=Vector", "Test wiki", "Editor"]
    maintain(folder, "install.php", *where, *what)
    with (folder / "LocalSettings.php").open("a") as settings:
        settings.write(SETTINGS)
    # An administrator, to show that the bot leaves protected pages alone although it need not.
    maintain(folder, "createAndPromote.php", "--bot", "--sysop", "Robot", PASSWORD)
    grants = "--grants=basic,highvolume,editpage,createeditmovepage,editprotected"
    maintain(folder, "createBotPassword.php", "--appid=sync", grants, "Robot", BOT_PASSWORD)
    return folder


@contextmanager
def mediawiki(folder):
    port, settings = free_port(), folder / "LocalSettings.php"
    shutil.copytree(installed(), folder, dirs_exist_ok=True)
    text = settings.read_text().replace(str(installed()), str(folder))
    settings.write_text(text.replace(NO_SERVER, f"http://127.0.0.1:{port}"))
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
    command = [*php(), "-S", f"127.0.0.1:{port}", "-t", HOME]
    with started(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: is_listening(port))
        yield RunningWiki(folder, port)


def sync(*options):
    """Each title that needed an edit, with why it was not made."""
    return {edit["title"]: edit["skipped"] for edit in cli_json("wiki", "sync", "--write", *options)}


def cycle(*options):
    cli("wiki", "sync")
    cli("check")
    return sync(*options)
