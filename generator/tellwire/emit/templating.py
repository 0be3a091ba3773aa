"""Jinja, and the filters that keep table text as text in each language."""

import json
import shlex
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tellwire.emit import markdown
from tellwire.tables.packaged import TEMPLATES


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        # Folding constants costs more than it saves in a template that is used for one run.
        optimized=False,
    )
    # `ascii`, since what `repr` escapes differs between Python versions.
    environment.filters.update(py=ascii, js=json.dumps, sh=shlex.quote)
    environment.filters.update(md=markdown.text, code=markdown.code, link=markdown.source)
    environment.filters.update(prose=markdown.prose)
    return environment


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
