"""Choosing between CUDA, Apple's MPS and the processor."""

from __future__ import annotations

import ctypes
import os
import platform
import re
import sys
from pathlib import Path

from tdir_core.errors import TdirError


def check_device(device: str) -> str:
    """`device` itself, if it is the name of one."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", device):
        raise TdirError(f"Unknown device {device!r}: use auto, cpu, cuda, cuda:N or mps.")
    return device


def choose_device(device: str = "auto") -> str:
    """The device to run on. Torch is slow to import, so it is asked only if a GPU may exist."""
    if check_device(device) == "cpu" or (device == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    if present:
        present.insert(0, "cuda")
    if torch.backends.mps.is_available():
        present.append("mps")
    if device == "auto":
        return present[0] if present else "cpu"
    if device not in present:
        raise TdirError(
            f"PyTorch finds no device {device} here. Use one of: {', '.join([*present, 'cpu'])}."
        )
    return device


def usable_cores() -> int:
    """How many cores to keep busy: TDIR_THREADS, else those that this process is allowed."""
    if asked := os.environ.get("TDIR_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise TdirError(f"TDIR_THREADS must be a whole number above zero, not {asked!r}.")
        return int(asked)
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    try:  # a container sees all of its host's cores but may use only its quota
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split()
        return max(1, min(cores, round(int(quota) / int(period))))
    except (OSError, ValueError):
        return cores


def _may_have_gpu() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's ROCm, which torch also calls cuda
    return True
