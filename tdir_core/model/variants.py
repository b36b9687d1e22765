"""Which parts of the loss apply: all of them, or all but one in an ablation."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Variant:
    swap: bool = True
    auxiliary: bool = True  # without them, the swap displaces by the period proxies themselves
    normalise: bool = True


FULL = Variant()
ABLATIONS = {
    "no swap": Variant(swap=False),
    "no auxiliary proxies": Variant(auxiliary=False),
    "no normalisation": Variant(normalise=False),
}
