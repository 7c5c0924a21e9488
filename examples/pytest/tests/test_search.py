import pytest
import shop


@pytest.mark.parametrize(
    ("prefix", "found"), [("", ["mug", "tea"]), ("t", ["tea"]), ("mu", ["mug"]), ("x", [])]
)
def test_search(prefix, found):
    assert shop.search(prefix) == found
