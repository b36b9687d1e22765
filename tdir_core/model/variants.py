"""The parts of the loss that the paper's ablations (its table 3) switch off."""

from dataclasses import dataclass


@dataclass(frozen=True)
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
