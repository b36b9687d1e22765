"""The head that was trained together with a backbone, and is kept in its folder."""

from dataclasses import replace
from pathlib import Path

from tdir_core.model.checkpoint import load_head
from tdir_core.model.head import Head
from tdir_core.vision.encoder import EncoderId

HEAD_FILE = "head.safetensors"


def backbone_head(encoder: EncoderId) -> Head | None:
    """None if the encoder is not such a folder. The folder may have moved since its training."""
    file = Path(encoder.name) / HEAD_FILE
    return replace(load_head(file), encoder=encoder) if file.is_file() else None
