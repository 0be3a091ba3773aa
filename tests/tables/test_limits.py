import pytest

from tellwire.tables.model import Limit


@pytest.mark.parametrize(
    ("since", "below", "affected"),
    [
        (None, None, ["0.9", "0.10", "1.0"]),
        ("0.10", None, ["0.10", "1.0"]),
        (None, "0.10", ["0.9"]),
        ("0.10", "1.0", ["0.10"]),
    ],
)
def test_a_limit_holds_from_its_first_version_until_the_one_that_mends_it(since, below, affected):
    limit = Limit("No wake.", False, since, below)
    assert [version for version in ("0.9", "0.10", "1.0") if limit.holds_on(version)] == affected
