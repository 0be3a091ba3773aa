"""Every placeholder that validates in a query is filled."""

import json

from support.projects import example_table

from tellwire.install import presence
from tellwire.install.target import Target
from tellwire.tables.load import parse_table


def test_a_query_may_name_the_plugins_version(tmp_path):
    data = example_table()
    answer = json.dumps({"id": "alpha@1.2.3", "at": str(tmp_path)})
    query = {"command": ["echo", answer], "match": {"id": "{plugin}@{version}"}, "folder": ["at"]}
    data["install"] = {"binary": "echo", "add": [["true"]], "remove": [["true"]]}
    data["install"] |= {"queries": {"plugin": query}}
    table = parse_table(data)
    assert presence.look(Target(table, "alpha", "1.2.3")).folder == tmp_path
    assert presence.look(Target(table, "alpha", "2.0.0")).folder is None
