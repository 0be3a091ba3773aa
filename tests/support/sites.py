"""Following every link of a built site, as a reader's browser or a model would."""

import html
import re
from functools import cache
from urllib.parse import unquote, urljoin, urlsplit

from markdown_it import MarkdownIt

_PARSER = MarkdownIt().enable("table")


def dead_links(site, address="https://somewhere.example/any/path/"):
    """Each link within the site that leads to no file, or to no anchor in it."""

    @cache
    def anchors(file):
        page = file.with_suffix(".html") if file.suffix == ".md" else file
        return set(map(html.unescape, re.findall(r' (?:id|name)="([^"]*)"', page.read_text())))

    dead, followed = [], 0
    for file in [*site.rglob("*.html"), *site.rglob("*.md"), *site.glob("llms*.txt")]:
        name, text = file.relative_to(site).as_posix(), file.read_text()
        page = text if file.suffix == ".html" else _PARSER.render(text)
        for link in set(re.findall(r'<\w+ [^<>]*?\b(?:href|src)="([^"]*)"', page)):
            url = urljoin(address + name, html.unescape(link))
            # The theme's own anchors start with two underscores.
            if urlsplit(url).netloc != urlsplit(address).netloc or link.startswith("#__"):
                continue
            followed += 1
            path, _, anchor = url.removeprefix(address).partition("#")
            target = site / unquote(path)
            target = target / "index.html" if target.is_dir() else target
            if not target.is_file() or (anchor and unquote(anchor) not in anchors(target)):
                dead.append(f"{name}: {link}")
    assert followed
    return dead
