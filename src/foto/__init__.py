"""Focused analysis of short texts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from foto.errors import InputError

if TYPE_CHECKING:
    from foto.api.analysis import Analysis, load
    from foto.api.estimators import PLSV, WTM, FocusMap, FoTo
    from foto.aspects.codebook import read_codebook
    from foto.aspects.definition import Aspect
    from foto.example import load_example
    from foto.language_model.chat import LanguageModel
    from foto.table.parquet import scan_parquet
    from foto.table.read import read_table

__version__ = "0.1.0"
__all__ = ["PLSV", "WTM", "Analysis", "Aspect", "FoTo", "FocusMap", "InputError", "LanguageModel"]
__all__ += ["load", "load_example", "read_codebook", "read_table", "scan_parquet"]

# Imported on first use, so that the command starts at once.
_HOMES = {
    "Analysis": "foto.api.analysis",
    "load": "foto.api.analysis",
    "FocusMap": "foto.api.estimators",
    "FoTo": "foto.api.estimators",
    "WTM": "foto.api.estimators",
    "PLSV": "foto.api.estimators",
    "Aspect": "foto.aspects.definition",
    "LanguageModel": "foto.language_model.chat",
    "load_example": "foto.example",
    "read_codebook": "foto.aspects.codebook",
    "read_table": "foto.table.read",
    "scan_parquet": "foto.table.parquet",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'foto' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
