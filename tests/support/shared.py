"""Public test data, kept beside the checkout. Tests that read it carry the `shared_data` mark."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SHARED_DATA = CHECKOUT.parent / "shared" / "data"
