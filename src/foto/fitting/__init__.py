"""Runs the stages in order. Each family of models has one module with `fit`, `focus`, `place` and `search`."""

from importlib import import_module
from types import ModuleType


def pipeline(model: str) -> ModuleType:
    """Imported on demand, so that reading an analysis starts no model."""
    return import_module("foto.fitting.focus.pipeline" if model == "focus" else "foto.fitting.paper")
