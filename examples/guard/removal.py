"""Recognising `rm -rf` in a command's text, however its options are spelt."""

import re
from itertools import dropwhile, takewhile


def is_forced_removal(command: str) -> bool:
    # Quotes are dropped, not parsed, so that `sh -c "rm -rf x"` counts too.
    bare = re.sub(r"""\\\n|['"\\]""", "", command)
    return any(_removes(part.split()) for part in re.split(r"[;&|()`\n]", bare))


def _removes(words: list[str]) -> bool:
    from_rm = dropwhile(lambda word: word.rpartition("/")[2] != "rm", words)
    options = [word for word in takewhile(lambda word: word != "--", from_rm) if word[0] == "-"]
    # Of a long option, the first letter is enough: --recursive, --force.
    letters = "".join(option[2] if option[:2] == "--" else option for option in options)
    return "r" in letters.lower() and "f" in letters
