"""The paper's space, in which a picture is a category plus a period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdir_core.arrays import Floats, Ints

DIMENSIONS = 1024
PERIOD_SCALE = 10.0  # turns a residual's cosine to a period proxy into a logit


@dataclass(frozen=True, eq=False)
class Space:
    projection: Floats  # [2d, 1024]: the entry's features, then its photograph's
    offset: Floats  # [1024]
    category_proxies: Floats  # [C, 1024]
    period_proxies: Floats  # [P, 1024], unit length
    residual_length: float  # the mean length of an embedding less its category proxy
    paces: Floats  # [C]: how far each category moves with time; 1 is the average
    objects_seen: Floats  # [C]: how many objects each category was trained on
    centre: Floats  # [d]: the mean of the features trained on
    period_axes: Floats  # [k, d], orthonormal: where features change with the years

    def embed(self, features: Floats, contexts: Floats) -> Floats:
        """[..., d] twice -> [..., 1024]."""
        return np.concatenate([features, contexts], axis=-1) @ self.projection + self.offset

    def category_logits(self, features: Floats, contexts: Floats) -> Floats:
        """[n, C]: minus the squared distance to each proxy, up to a constant for each entry."""
        own, context, bias = self._category_layer
        return features @ own + contexts @ context + bias

    def nearest_categories(self, embeddings: Floats) -> Ints:
        """Equation 22: the category whose proxy each embedding [..., 1024] is nearest to."""
        proxies = self.category_proxies
        return (2 * embeddings @ proxies.T - (proxies**2).sum(axis=1)).argmax(axis=-1)

    def residuals(self, embeddings: Floats) -> Floats:
        """Equation 23: what is left of each embedding without its category."""
        return embeddings - self.category_proxies[self.nearest_categories(embeddings)]

    @cached_property
    def period_span(self) -> Floats:
        """[k, 1024], orthonormal: the subspace that the period proxies lie in."""
        return main_axes(self.period_proxies, len(self.period_proxies))

    @cached_property
    def _category_layer(self) -> tuple[Floats, Floats, Floats]:
        """Projection and proxies folded into one, as there are far fewer categories than 1024."""
        proxies = self.category_proxies
        own, context = np.split(2 * self.projection @ proxies.T, 2)
        return own, context, 2 * self.offset @ proxies.T - (proxies**2).sum(axis=1)


def main_axes(vectors: Floats, count: int) -> Floats:
    """Up to `count` orthonormal directions [k, d] along which `vectors` [n, d] reach furthest."""
    _, strengths, axes = np.linalg.svd(vectors, full_matrices=False)
    return axes[strengths > 0.05 * strengths[0]][:count]
