"""A folder that zensical can build: its configuration, the pages and the theme's additions."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path

from tellwire.emit import markdown
from tellwire.project.model import Project
from tellwire.site.content import FRONT_DOOR, SiteContent, collect
from tellwire.tables.packaged import TEMPLATES

CONFIG = "mkdocs.yml"
OUTPUT = "site"
_SOURCE = "pages"
_ASSETS = ("tellwire.css", "icon.svg")
_MATRIX = "Delivery matrix"
# zensical writes llms.txt only for a site with an address.
_NO_ADDRESS = "http://localhost/"


def stage(project: Project, reference: Mapping[str, str], folder: Path) -> None:
    content = collect(project, reference)
    assets = {f"assets/{name}": (TEMPLATES / "site" / name).read_bytes() for name in _ASSETS}
    sources = content.files | assets
    sources[FRONT_DOOR] = b"---\nhide: [toc]\n---\n" + sources[FRONT_DOOR]
    files = {folder / _SOURCE / path: data for path, data in sources.items()}
    # JSON is YAML.
    files[folder / CONFIG] = json.dumps(_config(project, content), ensure_ascii=False).encode()
    for file, data in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


def _config(project: Project, content: SiteContent) -> dict[str, object]:
    settings = project.settings
    navigation = [
        {name: [{escape(page.title): page.path} for page in pages]}
        for name, pages in content.sections.items()
    ]
    summaries = {
        name: [{page.path: markdown.text(page.summary)} for page in pages]
        for name, pages in content.sections.items()
    }
    return {
        **json.loads((TEMPLATES / "site" / "zensical.json").read_text(encoding="utf-8")),
        "site_name": settings.name,
        "site_description": " ".join(filter(str.isprintable, settings.description.split())),
        "site_url": settings.site_url or _NO_ADDRESS,
        "docs_dir": _SOURCE,
        "site_dir": OUTPUT,
        "nav": [{_MATRIX: FRONT_DOOR}, *navigation],
        "plugins": {
            "llmstxt": {
                "base_url": settings.site_url or ".",
                "full_output": "llms-full.txt",
                "sections": {_MATRIX: [FRONT_DOOR], **summaries},
            }
        },
    }
