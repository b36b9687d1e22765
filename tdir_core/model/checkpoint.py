"""Heads on disk: one safetensors file, with everything that is not an array as JSON inside it."""

import hashlib
import json
from dataclasses import fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tdir_core.errors import TdirError
from tdir_core.locations import checkpoints_folder
from tdir_core.model.calibration import Familiarity
from tdir_core.model.head import Head
from tdir_core.model.own_dater import OwnDater
from tdir_core.model.prompts import Prompts
from tdir_core.model.space import Space
from tdir_core.model.text_dater import TextDater
from tdir_core.vision.encoder import EncoderId

FORMAT_VERSION = 1
SHIPPED = "head.safetensors"

_PARTS: dict[str, type] = {
    "encoder": EncoderId,
    "space": Space,
    "prompts": Prompts,
    "text_dater": TextDater,
    "own_dater": OwnDater,
    "familiarity": Familiarity,
}
_HALF_PRECISION = ("projection", "landmarks")  # most of the file's size


class CheckpointError(TdirError):
    """A head cannot be read or written."""


def head_to_bytes(head: Head) -> bytes:
    tensors: dict[str, Any] = {}
    settings = {"format": FORMAT_VERSION, "head": _take_apart(head, "", tensors)}
    return safetensors.numpy.save(tensors, {"tdir": json.dumps(settings)})


def head_from_bytes(data: bytes, source: object = "The head") -> Head:
    try:
        tensors = safetensors.numpy.load(data)
        header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
        settings = json.loads(header["__metadata__"]["tdir"])
        if settings["format"] > FORMAT_VERSION:
            raise CheckpointError(
                f"{source} has checkpoint format {settings['format']}, and this TDIR reads up to "
                f"{FORMAT_VERSION}. Upgrade TDIR to use it."
            )
        head: Head = _put_together(Head, settings["head"], "", tensors)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{source} is damaged, or is not a TDIR checkpoint.") from error
    return head


def save_head(head: Head, file: Path | str) -> None:
    """Write the file whole or not at all."""
    file = Path(file)
    draft = file.with_name(f"{file.name}.new")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(head_to_bytes(head))
        draft.replace(file)
    except OSError as error:
        raise CheckpointError(f"Cannot write {file}: {error.strerror}.") from error


def load_head(file: Path | str) -> Head:
    try:
        return head_from_bytes(Path(file).read_bytes(), file)
    except OSError as error:
        raise CheckpointError(f"Cannot read {file}: {error.strerror}.") from error


@cache
def shipped_head() -> Head:
    return load_head(checkpoints_folder() / SHIPPED)


def sealed(head: Head) -> Head:
    """The head exactly as it will be read back, with a digest of its weights added to its name."""
    data = head_to_bytes(head)
    name = f"{head.name}-{hashlib.sha256(data).hexdigest()[:6]}"
    return replace(head_from_bytes(data), name=name)


def _take_apart(part: Any, prefix: str, tensors: dict[str, Any]) -> dict[str, Any]:
    """Move a dataclass's arrays into `tensors`, under dotted names, and return the rest."""
    settings = {}
    for name in (field.name for field in fields(part)):
        value = getattr(part, name)
        if isinstance(value, np.ndarray):
            precision = np.float16 if name in _HALF_PRECISION else np.float32
            tensors[prefix + name] = np.ascontiguousarray(value, precision)
        elif is_dataclass(value):
            settings[name] = _take_apart(value, f"{prefix}{name}.", tensors)
        else:
            settings[name] = value
    return settings


def _put_together(
    kind: type, settings: dict[str, Any], prefix: str, tensors: dict[str, Any]
) -> Any:
    values = {}
    for name in (field.name for field in fields(kind)):
        value = settings.get(name)
        if prefix + name in tensors:
            values[name] = tensors[prefix + name].astype(np.float32)
        elif name in _PARTS and value is not None:
            values[name] = _put_together(_PARTS[name], value, f"{prefix}{name}.", tensors)
        elif name in settings:
            values[name] = tuple(value) if isinstance(value, list) else value
    return kind(**values)
