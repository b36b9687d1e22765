import pytest
import torch

from tdir_core.errors import TdirError
from tdir_core.vision import devices


@pytest.fixture
def machine(monkeypatch):
    def having(cuda, mps):
        monkeypatch.setattr(devices, "_may_have_gpu", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return having


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(2, False, "cuda"), (0, True, "mps"), (0, False, "cpu")]
)
def test_the_best_device_is_chosen(machine, cuda, mps, chosen):
    machine(cuda, mps)
    assert devices.choose_device("auto") == chosen
    assert devices.choose_device("cpu") == "cpu"


def test_an_absent_device_is_refused_with_those_present(machine):
    machine(1, False)
    with pytest.raises(TdirError, match="cuda, cuda:0, cpu"):
        devices.choose_device("cuda:1")


def test_the_number_of_threads_is_a_setting(monkeypatch):
    monkeypatch.setenv("TDIR_THREADS", "3")
    assert devices.usable_cores() == 3
    monkeypatch.setenv("TDIR_THREADS", "0")
    with pytest.raises(TdirError, match="TDIR_THREADS"):
        devices.usable_cores()
