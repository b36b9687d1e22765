"""The paper's three queries, and two refinements. Each is ranked by cosine (equation 19).

Examples are embeddings [..., 1024]; categories and periods are indices.
"""

from tdir_core.arrays import Floats, Ints, unit
from tdir_core.model.space import Space


def label_and_label(space: Space, category: int | Ints, period: int | Ints) -> Floats:
    """Equation 20: q = μc + μy."""
    return space.category_proxies[category] + _displacement(space, period)


def image_and_label(space: Space, example: Floats, period: int | Ints) -> Floats:
    """Equation 21: q = f(xc) + μy."""
    return example + _displacement(space, period)


def image_and_image(space: Space, example: Floats, reference: Floats) -> Floats:
    """Equation 24: q = f(xc) + f(xy) - μĉ, with the reference's category ĉ inferred."""
    return example + space.residuals(reference)


def without_period(space: Space, example: Floats) -> Floats:
    """The example with its own period taken out, so that it does not pull against the new one."""
    return example - space.residuals(example) @ space.period_span.T @ space.period_span


def at_own_pace(space: Space, subject: Floats, query: Floats) -> Floats:
    """`query`, with its step away from `subject` scaled to how fast that category changes."""
    return subject + space.paces[space.nearest_categories(subject), None] * (query - subject)


def similarities(queries: Floats, embeddings: Floats) -> Floats:
    """Equation 19: [..., 1024] against [n, 1024] -> [..., n]."""
    return unit(queries) @ unit(embeddings).T


def _displacement(space: Space, period: int | Ints) -> Floats:
    # Training fixes only a period proxy's direction; its length is that of the residuals.
    return space.residual_length * space.period_proxies[period]
