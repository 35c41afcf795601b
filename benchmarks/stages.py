"""Times FocusMap's three heavy stages on banking77, each beside what this machine can do at best."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from labelled import HEADLINE, corpus, run_parts
from markdown_table import markdown
from scipy import sparse

from foto import devices
from foto.focusmap.layout.base import base_positions
from foto.focusmap.layout.tuning import BASE_STEPS
from foto.geometry import unit
from foto.progress import silent
from foto.vectors import search
from foto.vectors.neighbours import as_graph
from foto.vectors.sentences.bert import load_bert
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER
from foto.vectors.tuning import CANDIDATES, NEIGHBOURS
from foto.words.split import readable

LINK_BYTES = 2 * 8 + 4 + 4 * 4 + 4 * 2 * 8
"""What a step must touch for a link in two dimensions: two indices, a weight, four coordinates, four sums to update."""


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def centred(texts: list[str]) -> np.ndarray:
    vectors = Encoder(DEFAULT_ENCODER).encode([readable(text.strip()) for text in texts]).astype(np.float32)
    return unit(vectors - vectors.mean(axis=0))


def limits(data: Path) -> None:
    square, block = np.ones((2048, 2048), np.float32), np.ones((devices.cores(), 50_000_000), np.uint8)
    arithmetic = 2 * len(square) ** 3 / seconds(lambda: square @ square, 5) / 1e9
    with ThreadPoolExecutor(devices.cores()) as pool:
        targets = block.copy()
        traffic = 2 * block.nbytes / seconds(lambda: list(pool.map(np.copyto, targets, block)), 5) / 1e9

    texts, encoder = sorted(corpus("banking77", data)["text"], key=len), Encoder(DEFAULT_ENCODER)
    encoder.prepare()
    weights = sum(weight.size for layer in load_bert(encoder.weights).layers for weight, _ in layer.values())
    tokens, vectors = sum(len(ids) + 2 for ids in encoder.token_ids(texts)), centred(texts)
    graph = as_graph(search.nearest(vectors, None, NEIGHBOURS)[0])
    pairs, rng = sparse.triu(graph + graph.T, 1, "coo"), np.random.default_rng(0)
    stages = {
        "encoder, 10⁹ operations": (2 * weights * tokens, arithmetic, lambda: encoder._encode(texts)),
        "exact neighbours, 10⁹ operations": (
            2 * len(texts) * vectors.size,
            arithmetic,
            lambda: search.nearest(vectors, None, CANDIDATES),
        ),
        "layout, GB": (
            LINK_BYTES * pairs.nnz * BASE_STEPS,
            traffic,
            lambda: base_positions(vectors, graph, pairs, 2, False, rng, silent),
        ),
    }
    rows = {}
    for stage, (work, limit, run) in stages.items():
        taken = seconds(run)
        rows[stage] = {
            "seconds": taken,
            "a second": work / taken / 1e9,
            "limit": limit,
            "% of it": work / taken / 1e7 / limit,
        }
    print(markdown(pd.DataFrame(rows).T.rename_axis("stage"), "Stages", 1))


def index(data: Path) -> None:
    vectors = centred(list(dict.fromkeys(text for name in HEADLINE for text in corpus(name, data)["text"])))

    def searched() -> tuple[np.ndarray, float]:
        start = time.perf_counter()
        return search.nearest(vectors, None, CANDIDATES)[0], time.perf_counter() - start

    approximate, indexed = searched()
    with patch("foto.vectors.tuning.EXACT_UP_TO", len(vectors)):
        true, exact = searched()
    recall = np.mean([np.isin(wanted[:NEIGHBOURS], got).mean() for wanted, got in zip(true, approximate, strict=True)])
    print(
        f"{len(vectors):,} texts: the index finds {recall:.1%} of the {NEIGHBOURS} nearest, in {indexed:.1f} s", end=" "
    )
    print(f"against {exact:.1f} s for the exact search.")


if __name__ == "__main__":
    run_parts(__doc__, {"limits": limits, "index": index})
