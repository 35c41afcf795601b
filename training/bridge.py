"""Fits the linear maps from the multilingual encoder's vectors to the English encoder's, on English texts."""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from foto.vectors.sentences.bridge import Bridge
from foto.vectors.sentences.encoder import Encoder
from foto.vectors.sentences.files import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from foto.vectors.sentences.static import StaticEncoder
from foto.words.passages import split_passages

HERE = Path(__file__).parent
TITLES, HELD_OUT = 10_000, 2000
RIDGE = 0.01
"""In mean variances."""


def english_passages(data: Path) -> list[str]:
    lines = [
        re.sub(r"\{.*?\}", "", line)
        for path in (HERE / "feedback").glob("*.txt")
        for line in path.read_text("utf-8").splitlines()
        if path.stem != "languages" and not line.startswith("#")
    ]
    clauses = [own for path in (HERE / "themes").glob("*.txt") for own in re.split("[|=,\n]", path.read_text("utf-8"))]
    titles = pd.read_parquet(data / "reddit_titles.parquet", columns=["text"])["text"].sample(
        2 * TITLES, random_state=0
    )
    titles = titles[titles.str.len().between(15, 90)][:TITLES]
    passages = [line[a:b] for line in lines if line for a, b in split_passages(line, "en")]
    return sorted({text.strip() for text in (*passages, *clauses, *titles)} - {""})


def fitted(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A ridge regression. Its last row is the offset."""
    centre, aim = source.mean(axis=0), target.mean(axis=0)
    scatter = (source - centre).T @ (source - centre)
    penalty = RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    slopes = np.linalg.solve(scatter + penalty, (source - centre).T @ (target - aim))
    return np.vstack([slopes, aim - centre @ slopes]).astype(np.float16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds reddit_titles.parquet")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    texts = np.random.default_rng(0).permutation(english_passages(given.data)).tolist()
    multilingual, english = Encoder(MULTILINGUAL_ENCODER), Encoder(DEFAULT_ENCODER)
    held_out, maps = texts[:HELD_OUT], {}
    for name, encoder in {"network": english, "static": StaticEncoder(DEFAULT_ENCODER)}.items():
        maps[name] = fitted(*(own.encode(texts[HELD_OUT:]).astype(float) for own in (multilingual, encoder)))
        carried = Bridge(multilingual, maps[name])(multilingual.encode(held_out))
        cosines = (carried.astype(float) * encoder.encode(held_out)).sum(axis=1)
        print(f"{name}: {len(texts):,} passages, mean cosine of those held out {cosines.mean():.3f}")
    save_file(maps, given.out, {"source": multilingual.identity, "target": english.identity})


if __name__ == "__main__":
    main()
