"""Turns off what the dependencies would report to their makers."""

import os

# ONNX Runtime starts its uploader on import, before any of its own switches can be called. The environment is the
# only one that comes early enough, so this is the one place where foto changes it.
SWITCHES = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_TELEMETRY_ENABLED": "0"}


def turn_off() -> None:
    os.environ.update(SWITCHES)
