"""Search a photograph archive by what is in it and when it is from.

>>> from tdir_core import Archive
>>> with Archive.open() as demo:
...     matches = demo.search("car", year=1956).matches
"""

import os

import lazy_loader

# TDIR reports to nobody. These libraries read their switches once, on import.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

# The names in __init__.pyi load on first use, so that reading a catalogue does not wait for search.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
