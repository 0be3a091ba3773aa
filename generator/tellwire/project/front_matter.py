"""Markdown that starts with YAML between two lines of three hyphens."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import yaml

from tellwire.tables.problems import InputError, Problem, quoted

_OPENING = re.compile(r"\s*^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"^---[ \t]*$\n*", re.MULTILINE)
_LONGEST = 20_000


@dataclass(frozen=True)
class MarkdownFile:
    values: Mapping[str, Any]
    lines: Mapping[str, int]
    """Where each key is."""
    body: str
    body_line: int


class _Loader(yaml.SafeLoader):
    def as_written(self, node: yaml.ScalarNode) -> object:
        """YAML 1.1 reads `no` as false and `1.10` as 1.1, and hosts would be given those."""
        if node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        if re.fullmatch(r"0|-?[1-9][0-9]{0,15}", node.value):
            return int(node.value)
        return (
            float(node.value) if re.fullmatch(r"[0-9]\.[0-9]{0,3}[1-9]", node.value) else node.value
        )


for _tag in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.as_written)


def parse(file: str, text: str) -> MarkdownFile:
    def fault(message: str, offset: int) -> InputError:
        line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
        return InputError([Problem(file, message, line, column)])

    opening = _OPENING.match(text)
    if opening is None:
        raise fault("no front matter; start with a `description:` between two lines of ---", 0)
    start = opening.end()
    closing = _CLOSING.search(text, start)
    if closing is None or closing.start() - start > _LONGEST:
        raise fault(f"the front matter does not end within {_LONGEST:,} characters; add ---", 0)
    source = text[start : closing.start()]
    try:
        for token in yaml.scan(source):
            if isinstance(token, yaml.AliasToken):
                raise fault(
                    "not every host reads an alias; write the value out, in quotes",
                    start + token.start_mark.index,
                )
        node, values = yaml.compose(source, _Loader), yaml.load(source, _Loader)
    except yaml.MarkedYAMLError as error:
        at = start + (error.problem_mark.index if error.problem_mark else 0)
        advice = "put quotes round a value that has a colon or starts with a sign"
        raise fault(f"not valid YAML: {error.problem}; {advice}", at) from None
    except yaml.reader.ReaderError as error:
        raise fault("YAML allows no such character; remove it", start + error.position) from None
    except RecursionError:
        raise fault("the front matter is nested too deeply; flatten it", start) from None
    if not isinstance(node, yaml.MappingNode) or not isinstance(values, dict):
        raise fault("the front matter is not `key: value` lines; write it so", start)
    lines: dict[str, int] = {}
    for key, _ in node.value:
        at = start + key.start_mark.index
        if key.value in lines:
            raise fault(f"{quoted(key.value)} is given twice; remove one", at)
        lines[key.value] = text.count("\n", 0, at) + 1
    return MarkdownFile(
        values, lines, text[closing.end() :], text.count("\n", 0, closing.end()) + 1
    )


def dump(values: Mapping[str, Any], body: str) -> str:
    # On one line each, for the hosts that read it with less than a YAML parser.
    head = yaml.safe_dump(dict(values), sort_keys=False, allow_unicode=True, width=sys.maxsize)
    return f"---\n{head}---\n\n{body}"
