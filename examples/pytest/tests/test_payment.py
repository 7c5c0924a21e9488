import os
import tempfile
from pathlib import Path

import shop


def test_charge():
    """Flaky on purpose: in each run the gateway is cold the first time it is called."""
    marker = Path(tempfile.gettempdir(), f"shop-gateway-{os.environ.get('ASSAY_RUN_ID')}")
    warm = marker.exists()
    if warm:
        marker.unlink()
    else:
        marker.touch()
    assert shop.charge(300, gateway_is_warm=warm) == "charged 300"
