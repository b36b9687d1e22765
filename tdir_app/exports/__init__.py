"""Takes photographs and their dates out of an archive, in forms that other programs read."""

from tdir_app.exports.presets import FORMATS, PRESETS, export
from tdir_app.exports.request import ExportError

__all__ = ["FORMATS", "PRESETS", "ExportError", "export"]
