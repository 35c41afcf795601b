"""Runs the stages in order. Each family of models has one module with `fit`, `focus` and `place`."""

from importlib import import_module
from types import ModuleType


def pipeline(model: str) -> ModuleType:
    """Imported on demand, so that reading an analysis starts no model."""
    return import_module("foto.fitting.paper")
