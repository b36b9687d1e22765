"""What a picture shows and when it is from. Only `TdirLoss` and training need torch."""

import lazy_loader

# The names in __init__.pyi load on first use, so that using a head never loads torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
