"""Two categories on the x axis and two periods on the y axis, so that all is checked by hand."""

import math

import pytest
import torch

from tdir_core.model.loss import Side, TdirLoss
from tdir_core.model.variants import Variant

EARLY, LATE = torch.tensor([[1.0, 0]]), torch.tensor([[0.0, 1]])
FIRST = torch.tensor([0])


def lost(margin):
    """The cross-entropy of two classes, when the right one leads by `margin`."""
    return math.log1p(math.exp(-margin))


def make_loss(**variant):
    loss = TdirLoss(2, 2, dimensions=3, variant=Variant(**variant))
    with torch.no_grad():
        loss.category_proxies[:] = torch.tensor([[1, 0, 0], [-1, 0, 0]])
        loss.period_proxies[:] = torch.tensor([[0, 1, 0], [0, -1, 0]])
        loss.displacements[:] = torch.tensor([[0, 0, 0], [0, -3, 0]])
    return loss


# Residuals (0, 3, 4) and (0, -3, 4): each has the cosine 0.6 to its period and -0.6 to the other.
A, B = Side(torch.tensor([[1.0, 3, 4]]), EARLY), Side(torch.tensor([[1.0, -3, 4]]), LATE)
CATEGORY = 2 * lost(4)  # squared distances 25 and 29
DIRECT = 2 * lost(12)


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ({"swap": False}, CATEGORY + DIRECT),
        # A moves to (0, 0, 4), half way; B does not move, and so is wholly wrong.
        ({}, CATEGORY + DIRECT + lost(0) + lost(-12)),
        # By the period proxies they move to (0, 2, 4) and (0, -2, 4).
        ({"auxiliary": False}, CATEGORY + DIRECT + 2 * lost(-20 * 2 / math.sqrt(20))),
        ({"normalise": False}, CATEGORY + 2 * lost(6) + lost(0) + lost(-6)),
    ],
)
def test_the_loss_is_the_sum_of_the_papers_terms(variant, expected):
    assert make_loss(**variant)(A, B, FIRST).item() == pytest.approx(expected, abs=1e-5)


def test_a_range_over_two_periods_is_half_of_each():
    found = make_loss().period_loss(torch.tensor([[0.0, 3, 4]]), (EARLY + LATE) / 2)
    assert found.item() == pytest.approx((lost(12) + lost(-12)) / 2)


def test_only_the_swap_trains_the_displacements():
    with_swap, without = make_loss(), make_loss(swap=False)
    with_swap(A, B, FIRST).backward()
    without(A, B, FIRST).backward()
    assert with_swap.displacements.grad.abs().sum() > 0
    assert without.displacements.grad is None
