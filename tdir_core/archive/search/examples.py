"""An example as features: stored ones where the archive has them, else fresh from the encoder."""

from dataclasses import astuple, dataclass
from weakref import WeakKeyDictionary

import numpy as np
from PIL.Image import Image

from tdir_core.archive.photographs import read_objects
from tdir_core.archive.previews import preview
from tdir_core.archive.search.query import Example, QueryError
from tdir_core.archive.store import Store
from tdir_core.arrays import Floats
from tdir_core.sources.pictures import load_picture
from tdir_core.vision.encoder import Encoder


@dataclass(frozen=True)
class Seen:
    features: Floats  # [d], of the box if there is one
    context: Floats  # [d], of the whole photograph
    label: str | None = None  # the detector's, for an object that the archive holds


class Examples:
    """Remembers an image's features while its example lives, so that refining a search is free."""

    def __init__(self, store: Store, encoder: Encoder) -> None:
        self._store = store
        self._encoder = encoder
        self._seen: WeakKeyDictionary[Example, Seen] = WeakKeyDictionary()

    def see(self, example: Example) -> Seen:
        picture = example.picture
        if not isinstance(picture, Image | int):  # a file may change between two searches
            return self._encode(example, load_picture(picture).image)
        if example not in self._seen:
            self._seen[example] = (
                self._stored(example, picture)
                if isinstance(picture, int)
                else self._encode(example, picture.convert("RGB"))
            )
        return self._seen[example]

    def _encode(self, example: Example, image: Image) -> Seen:
        context = self._encoder.encode_pictures([image])[0]
        if example.box is None:
            return Seen(context, context)
        return Seen(self._encoder.encode_crops([example.box.crop(image)])[0], context)

    def _stored(self, example: Example, photograph: int) -> Seen:
        context = self._store.entries([photograph], objects=False).features[0]
        if example.box is None:
            return Seen(context, context)
        for found in read_objects(self._store, photograph):
            if np.allclose(astuple(found.box), astuple(example.box), atol=1e-3):
                features = self._store.entries_where("id = ?", found.id).features[0]
                return Seen(features, context, found.category)
        file = preview(self._store, photograph)
        if file is None:
            raise QueryError("That picture is out of reach, so no new box can be cut from it.")
        crop = example.box.crop(load_picture(file).image)
        return Seen(self._encoder.encode_crops([crop])[0], context)
