"""Checks that pip needs no compiler on any platform that foto supports, by resolving for each. It installs nothing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent / "pyproject.toml"
PYTHONS = "3.11", "3.12", "3.13", "3.14"
INTEL_MAC, OLDEST_MACOS = "x86_64-apple-darwin", "14.0"
PLATFORMS = {
    "x86_64-manylinux_2_28": PYTHONS,
    "aarch64-manylinux_2_28": PYTHONS,
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-pc-windows-msvc": PYTHONS,
    # ONNX Runtime's last release for it came before Python 3.14.
    INTEL_MAC: PYTHONS[:3],
}


def resolve(platform: str, python: str, *options: str) -> set[str]:
    command = [sys.executable, "-m", "uv", "pip", "compile", str(PROJECT), "--quiet", "--no-header", "--no-annotate"]
    command += [f"--python-platform={platform}", f"--python-version={python}", "--no-python-downloads", *options]
    environment = {**os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return set(subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split())


def fault(platform: str, python: str) -> str | None:
    try:
        wheels = resolve(platform, python, "--only-binary=:all:")
        # pip would rather compile a newer release than take an older one's wheel. The index is cached by now.
        if compiled := resolve(platform, python, "--offline") - wheels:
            return f"pip would choose {', '.join(sorted(compiled))}, of which some have no wheel"
    except subprocess.CalledProcessError as error:
        return error.stderr
    if platform != INTEL_MAC and not any(pin.startswith("jaxlib==") for pin in wheels):
        return "JAX is left out, and with it the papers' models"
    return None


def main() -> None:
    targets = [(platform, python) for platform, pythons in PLATFORMS.items() for python in pythons]
    with ThreadPoolExecutor(4) as pool:
        faults = dict(zip(targets, pool.map(lambda target: fault(*target), targets), strict=True))
    if failed := [f"Python {python} on {platform}: {why}" for (platform, python), why in faults.items() if why]:
        sys.exit("\n".join(failed))
    print(f"foto resolves to wheels on all {len(targets)} pairs of platform and Python.")


if __name__ == "__main__":
    main()
