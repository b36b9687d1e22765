import pytest
import torch

from tdir_core.errors import TdirError
from tdir_core.vision.torch_runtime import Batches


def doubling(room):
    """A network on a device that has room for so many inputs."""

    def forward(batch):
        if len(batch) > room:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return 2 * batch

    return forward


def test_batches_shrink_until_they_fit_and_lose_nothing():
    batches = Batches(doubling(room=5), "cpu", size=16)
    assert batches(torch.arange(21.0)).tolist() == list(range(0, 42, 2))
    assert batches.size == 4


def test_no_room_for_one_picture_says_what_to_do():
    with pytest.raises(TdirError, match="--device cpu"):
        Batches(doubling(room=0), "cpu", size=4)(torch.ones(3))


def test_other_errors_are_not_taken_for_a_full_memory():
    with pytest.raises(RuntimeError, match="shapes"):
        Batches(lambda batch: batch @ torch.ones(5, 5), "cpu", size=4)(torch.ones(3, 2))
