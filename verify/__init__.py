"""Holds claims against code. Every command is one call here.

Names load on first use, so that `--help` and the pytest plugin start at once; `__init__.pyi`
lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
