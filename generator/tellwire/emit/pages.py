"""The generated pages."""

from tellwire.emit.matrix import matrix_data
from tellwire.tables.document import dump_json
from tellwire.tables.project import Project


def files(project: Project) -> dict[str, str]:
    return {"docs/matrix.json": dump_json(matrix_data(project))}
