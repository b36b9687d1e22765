"""The paper's objective (equations 8 to 16), for any network that yields embeddings."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from tdir_core.model.space import DIMENSIONS, PERIOD_SCALE
from tdir_core.model.variants import FULL, Variant


@dataclass(frozen=True)
class Side:
    """One half of a batch of pairs."""

    embeddings: Tensor  # [n, 1024]
    periods: Tensor  # [n, P]: soft labels, each summing to 1


class TdirLoss(nn.Module):
    """Holds the three sets of proxies, which are optimised together with the network."""

    def __init__(
        self, categories: int, periods: int, dimensions: int = DIMENSIONS, variant: Variant = FULL
    ) -> None:
        super().__init__()
        self.variant = variant
        self.category_proxies = _proxies(categories, dimensions)  # μc
        self.period_proxies = _proxies(periods, dimensions)  # μy
        self.displacements = _proxies(periods, dimensions)  # ky; not needed after training

    def forward(self, a: Side, b: Side, categories: Tensor) -> Tensor:
        """Equation 16, for pairs that share `categories` [n] and differ in period."""
        total = self.category_loss(a, categories) + self.category_loss(b, categories)  # (12)

        # Not by [categories], whose gradient several threads add up in no fixed order.
        proxies = self.category_proxies.index_select(0, categories)
        r_a, r_b = a.embeddings - proxies, b.embeddings - proxies  # (8)
        total += self.period_loss(r_a, a.periods) + self.period_loss(r_b, b.periods)  # (13)

        if self.variant.swap:
            k = self.displacements if self.variant.auxiliary else self.period_proxies
            a_to_b, b_to_a = r_a + b.periods @ k, r_b + a.periods @ k  # (9)
            total += self.period_loss(a_to_b, b.periods)  # (14)
            total += self.period_loss(b_to_a, a.periods)
        return total

    def category_loss(self, side: Side, categories: Tensor) -> Tensor:
        """Equation 11 by squared distance, as in ProxyNCA; equation 22 relies on that."""
        proxies = self.category_proxies
        return cross_entropy(2 * side.embeddings @ proxies.T - proxies.square().sum(1), categories)

    def period_loss(self, residuals: Tensor, periods: Tensor) -> Tensor:
        """Equations 10 and 11: the period is in the residual's angle alone."""
        if self.variant.normalise:
            residuals = PERIOD_SCALE * normalize(residuals, dim=1)
        return cross_entropy(residuals @ normalize(self.period_proxies, dim=1).T, periods)


def _proxies(count: int, dimensions: int) -> nn.Parameter:
    return nn.Parameter(normalize(torch.randn(count, dimensions), dim=1))
