"""Sets up .venv from the lock file, then runs a task in it. Needs nothing but Python 3.11 or later."""

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
BIN = "Scripts" if os.name == "nt" else "bin"
LOWEST = ENVIRONMENT / "lowest"
LOCK = "requirements.lock"

ASPECTS = ["--aspect", "refund=refund,money back", "--aspect", "delivery=delivery,parcel,courier"]
TO_LOCK = ["--no-header", "--quiet", "--no-python-downloads", f"--output-file={LOCK}"]
FROM_PROJECT = ["--only-binary=:all:", "--requirement=pyproject.toml", "--group=dev", "--editable=."]
TASKS = {
    "example": [
        ["foto", "example", "--out", "out/support.csv"],
        ["foto", "fit", "out/support.csv", *ASPECTS, "--out", "out/support"],
        ["foto", "plot", "out/support", "--out", "out/support.html", "--columns", "date,channel"],
    ],
    "install": [["foto", "--version"]],
    "test": [["python", "-m", "compileall", "-q", "src"], ["pytest"]],  # many tests start the command anew
    "lint": [["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"]],
    "lock": [
        ["uv", "pip", "compile", "pyproject.toml", "--group=dev", "--universal", "--python-version=3.11", *TO_LOCK]
    ],
    "wheels": [["python", "scripts/check_wheels.py"]],
    "lowest": [
        ["uv", "venv", "--quiet", "--clear", f"--python={sys.executable}", str(LOWEST)],
        ["uv", "pip", "install", "--quiet", f"--python={LOWEST}", "--resolution=lowest-direct", *FROM_PROJECT],
        [str(LOWEST / BIN / "pytest")],
    ],
}


def run(program: str, *arguments: str) -> None:
    environment = {**os.environ, "VIRTUAL_ENV": str(ENVIRONMENT)}
    if status := subprocess.run([str(ENVIRONMENT / BIN / program), *arguments], cwd=ROOT, env=environment).returncode:
        sys.exit(status)


def install() -> None:
    wanted = hashlib.sha256((ROOT / LOCK).read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", flush=True)
    venv.create(ENVIRONMENT, with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "uv")
    run("uv", "pip", "install", "--quiet", "--compile-bytecode", "--requirement", LOCK, "--editable", ".")
    stamp.write_text(wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed to the task's last command")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("foto needs Python 3.11 or later.")
    install()
    *first, last = TASKS[options.task]
    for command in (*first, [*last, *options.arguments]):
        run(*command)


if __name__ == "__main__":
    main()
