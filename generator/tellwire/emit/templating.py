"""Jinja, and the filters that keep table text as text in each language."""

import json
import re
import shlex
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tellwire.tables.packaged import TEMPLATES


def python_literal(value: object) -> str:
    """ASCII only, since what `repr` escapes differs between Python versions."""
    return ascii(value)


def markdown(text: object) -> str:
    """Text for a line or a table cell. Entities mean the same in every Markdown dialect."""
    line = " ".join(str(text).split())
    # The last two cases would otherwise become a link, or start a list or a heading.
    special = r"[&<>\\`*_{}\[\]|~$#!\x00-\x1f\x7f-\x9f]|:(?=\S)|^[-+=]|(?<=^\d)[.)](?= )"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", line)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(py=python_literal, js=json.dumps, sh=shlex.quote, md=markdown)
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
