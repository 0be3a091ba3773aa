"""The generated pages: the two matrices, a page per host, and the matrices as JSON."""

from tellwire.emit import feature_matrix, host_page, markdown, matrix_page
from tellwire.emit.diff import subject_markdown
from tellwire.emit.matrix import matrix_json
from tellwire.emit.templating import render
from tellwire.project.model import Project


def files(project: Project, *, whole_history: bool = False) -> dict[str, str]:
    pages = {
        "docs/matrix.json": matrix_json(project),
        "docs/matrix.md": _page("matrix", matrix_page.view(project)),
        "docs/features.md": _page("features", feature_matrix.view(project)),
    }
    for table in project.pinned:
        pages[f"docs/hosts/{table.host}.md"] = _page(
            "host", host_page.view(project, table, whole_history)
        )
    return pages


def readme_matrix(project: Project) -> str:
    return _page("readme-matrix", matrix_page.view(project) | feature_matrix.view(project))


def _page(name: str, view: dict[str, object]) -> str:
    return render(f"pages/{name}.md.j2", **view, source=markdown.source, subject=subject_markdown)
