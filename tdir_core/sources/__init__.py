"""What an archive brings: pictures, folders, catalogues and date texts."""

import lazy_loader

# The names in __init__.pyi load on first use, so that reading a catalogue does not wait for NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
