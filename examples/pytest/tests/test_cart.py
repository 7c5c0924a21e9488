import pytest
import shop


@pytest.mark.parametrize(("items", "cents"), [([], 0), (["tea"], 300), (["tea", "mug"], 1200)])
def test_total(items, cents):
    assert shop.total(items) == cents


def test_promo_code():
    assert shop.total(["mug"], promo="TENOFF") == 810


@pytest.mark.skip(reason="the shop has no gift wrap yet")
def test_gift_wrap():
    assert shop.total(["mug", "gift wrap"]) == 1000
