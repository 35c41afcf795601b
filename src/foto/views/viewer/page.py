"""The viewer as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from foto.analysis.result import Result
from foto.errors import require_whole
from foto.files import output_format, replacing
from foto.table.text_column import find_column
from foto.text import counted, one_line
from foto.views.viewer.packing import pack
from foto.views.viewer.payload import Payload
from foto.views.viewer.score import Score

BUNDLE = Path(__file__).with_name("bundle")
MOST_TEXTS = 200_000


def write_page(
    result: Result,
    path: Path,
    columns: Sequence[str],
    color: str | None,
    aspect: str | None,
    title: str | None,
    max_texts: int | None,
    score: Score | None = None,
) -> str:
    """Returns a sentence on what the page holds."""
    output_format(path, ["html"], result.corpus.sources)
    require_whole("The number of texts", limit := MOST_TEXTS if max_texts is None else max_texts, 100, 10**9)
    if color not in (None, "topic", "aspect"):
        columns = [*columns, color := find_column(result.corpus.header, str(color))]
    payload = Payload(result, columns, limit, score)
    answer = payload.answer(result, title, aspect, color)
    parts = {"corpus": pack(payload.corpus(result), 6), "answer": pack(answer, 6)}
    with replacing(path) as scratch:
        scratch.write_bytes(document(answer["title"], parts).encode())
    return _contents(result, payload)


def document(title: str, parts: Mapping[str, bytes]) -> str:
    """Without parts, the page asks its server for them. Users' text is inside base64, where it cannot end a tag."""
    script, style = ((BUNDLE / f"viewer.{ending}").read_text("utf-8") for ending in ("js", "css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Only this script runs, and it can reach nothing but its own server. Browser automation needs the eval.
    policy = f"default-src 'none'; script-src 'sha256-{digest}' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:"
    data = (
        f'<script type="application/octet-stream" id="foto-{name}">{base64.b64encode(content).decode()}</script>\n'
        for name, content in parts.items()
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}{"" if parts else "; connect-src 'self'"}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>body{{margin:0}}{style}</style>
</head>
<body>
<div id="foto-page"><noscript>This map needs JavaScript.</noscript></div>
{"".join(data)}<script type="module">{script}</script>
</body>
</html>
"""


def _contents(result: Result, payload: Payload) -> str:
    texts = counted(len(payload.shown.rows), "text")
    if payload.shown.weights is not None:
        texts = f"a sample of {texts} (with the true counts of all {result.chosen.sum():,})"
    own = (
        f"the column{'s' * (len(payload.names) > 1)} {', '.join(payload.names)}" if payload.names else "no other column"
    )
    others = [name for name in result.corpus.header if name not in (*payload.names, result.corpus.text_column)]
    left_out = (
        f" Left out: {one_line(', '.join(others), 200)}. Add any with --columns; dates give trends." if others else ""
    )
    notices = payload.score.notices if payload.score else []
    return one_line(" ".join([f"The page holds {texts}, the results, and {own}.{left_out}", *notices]))
