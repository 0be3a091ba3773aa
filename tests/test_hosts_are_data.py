"""No host's name is in the code that every host shares."""

import re
from pathlib import Path

import pytest

import tellwire
from tellwire.tables.packaged import CAPABILITIES

HOSTS = {re.split(r"-\d", table.name)[0] for table in CAPABILITIES.glob("*-*.json")}


def names_in(source):
    # `&amp;` is an HTML entity, and PyPI is one word.
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.sub("&amp;|PyPI", "", source))
    pairs = map(str.__add__, words, words[1:])
    return HOSTS & {word.lower() for word in (*words, *pairs)}


def test_the_search_finds_names_in_any_spelling():
    source = "CLAUDE_ROOT = isCodex(OpenCode)  # for example, a timestamp"
    assert names_in(source) == {"claude", "codex", "opencode"}


@pytest.mark.parametrize(
    "package", ["tables", "project", "emit", "package", "core", "serve", "cli"]
)
def test_no_host_is_named(package):
    files = list((Path(tellwire.__file__).parent / package).rglob("*.py"))
    assert files
    found = {file.name: names_in(file.read_text(encoding="utf-8")) for file in files}
    found.pop("commands.py", None)  # the examples in --help
    assert {name: hosts for name, hosts in found.items() if hosts} == {}
