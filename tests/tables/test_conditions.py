import pytest

from tellwire.tables.lint.events import conditions


def findings(kind, *meanings):
    when = [{"field": "source", "equals": "x", "means": means} for means in meanings]
    return [
        text for _, text in conditions({"hooks": {"events": {"E": {"kind": kind, "when": when}}}})
    ]


@pytest.mark.parametrize(("means", "kind"), [("cleared", "session-end"), ("cancelled", "stop")])
def test_a_meaning_is_refused_on_a_kind_where_it_would_do_nothing(means, kind):
    assert findings(kind, means) == []
    assert kind in findings("after-tool", means)[0]


def test_a_condition_that_can_never_count_is_refused():
    assert "earlier condition" in findings("stop", "nothing", "cancelled")[0]
