"""Trains an encoder's adapter, and for the calibrator one more without each fold of the real reviews. Needs PyTorch."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from corpora import FOLDS, REAL, TRAINING, WRITTEN, Sources, code_book, lines_of, signs_on
from safetensors.numpy import save_file
from torch import nn

from foto.vectors.sentences.encoder import Encoder
from foto.words.passages import split_passages
from foto.words.split import readable

HIDDEN, STEPS, RATE, BATCH_PASSAGES = 768, 2500, 8e-4, 600
SHARPNESS = 12
SCALE = 20
"""Brings a unit vector's entries near 1, for the usual initial weights."""
REAL_WEIGHT = 6


class Task(NamedTuple):
    """One code book's texts."""

    passages: torch.Tensor
    counts: np.ndarray
    truth: torch.Tensor
    """Codes by texts."""
    keywords: list[torch.Tensor]


def tasks(sources: Sources, encoder: Encoder) -> Iterator[tuple[str, Task]]:
    def encoded(texts: list[str]) -> torch.Tensor:
        return torch.tensor(encoder.encode([readable(text) for text in texts])).float()

    def task(texts: list[list[str]], truth: list, keywords: list[list[str]]) -> Task:
        passages = encoded([passage for own in texts for passage in own])
        return Task(
            passages, np.array(list(map(len, texts))), torch.tensor(truth).float(), list(map(encoded, keywords))
        )

    for name in (*REAL, *WRITTEN):
        table = sources.table(name).dropna() if name in REAL else _tagged_passages(name)
        book = {code: sum(lists, []) for code, lists in code_book(name).items() if code[-1] not in "+-"}  # noqa: RUF017
        truth = [list(map(bool, signs_on(re.escape(code), table["label"]))) for code in book]
        texts = [[text[a:b] for a, b in split_passages(text, "en")] for text in map(str.strip, table["text"])]
        yield name, task(texts, truth, list(book.values()))
    for path in sorted((TRAINING / "themes").glob("*.txt")):
        themes = [line.partition("=")[::2] for line in path.read_text("utf-8").splitlines() if "=" in line]
        clauses = [(keywords, [own.strip()]) for keywords, listed in themes for own in listed.split("|")]
        truth = [[own == keywords for own, _ in clauses] for keywords, _ in themes if keywords]
        keywords = [[word.strip() for word in keywords.split(",")] for keywords, _ in themes if keywords]
        yield path.stem, task([clause for _, clause in clauses], truth, keywords)


def _tagged_passages(name: str) -> dict[str, list[str]]:
    """Cut as foto would cut them, each with the codes of the clauses that it holds."""
    table: dict[str, list[str]] = {"text": [], "label": []}
    for clauses in (re.findall(r"([^{}]*)\{([^{}]*)\}", line) for line in lines_of(name) if line.endswith("}")):
        text, tags = "".join(own for own, _ in clauses), [tag for own, tag in clauses for _ in own]
        for a, b in split_passages(text, "en"):
            table["text"].append(text[a:b])
            table["label"].append(" ".join(sorted(set(tags[a + 1 : b - 1]))).replace(",", " "))
    return table


def loss(adapt: nn.Module, task: Task, by_example: bool, rng: np.random.Generator) -> torch.Tensor:
    """Contrastive: a code's texts should outscore the others, each by its best passage.

    The query is a keyword or, since foto also learns from the passages that it finds, some of the code's own.
    """
    rows = rng.permutation(len(task.counts))
    rows = rows[np.cumsum(task.counts[rows]) <= BATCH_PASSAGES]
    starts, counts, truth = (np.cumsum(task.counts) - task.counts)[rows], task.counts[rows], task.truth[:, rows]
    owners = torch.tensor(np.repeat(np.arange(len(rows)), counts))
    chosen = np.concatenate([np.arange(start, start + count) for start, count in zip(starts, counts, strict=True)])
    keywords = torch.stack([own[rng.integers(len(own))] for own in task.keywords])
    queries, passages = (
        nn.functional.normalize(x + adapt(SCALE * x) / SCALE) for x in (keywords, task.passages[chosen])
    )
    if by_example:
        likeness = (4 * queries @ passages.T).detach() + 2 * torch.randn(len(queries), len(passages))
        weights = nn.functional.normalize(likeness.exp() * truth[:, owners] * (owners % 2) + 1e-9, p=1)
        queries = nn.functional.normalize(weights @ passages - passages.mean(0))
    logits = torch.zeros(truth.shape).index_add(1, owners, torch.exp(2 * SHARPNESS * queries @ passages.T)).log() / 2
    losses = nn.functional.softplus(torch.logsumexp(logits - 99 * truth, 1, keepdim=True) - logits) * truth
    return (losses.sum(1) / truth.sum(1).clamp(1))[truth.any(1)].mean()


def trained(tasks: dict[str, Task]) -> dict[str, np.ndarray]:
    torch.manual_seed(0)
    rng, width = np.random.default_rng(0), next(iter(tasks.values())).passages.shape[1]
    adapt = nn.Sequential(nn.Dropout(0.1), up := nn.Linear(width, HIDDEN), nn.ReLU(), down := nn.Linear(HIDDEN, width))
    nn.init.zeros_(down.weight), nn.init.zeros_(down.bias)
    optimiser = torch.optim.AdamW(adapt.parameters(), RATE, weight_decay=1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, STEPS, pct_start=0.1)
    turns = [task for name, task in tasks.items() for _ in range(REAL_WEIGHT if name in REAL else 1)]
    for step in range(STEPS):
        loss(adapt, turns[rng.integers(len(turns))], step % 2 == 1, rng).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    weights = {
        "up": SCALE * up.weight.T,
        "up_bias": up.bias,
        "down": down.weight.T / SCALE,
        "down_bias": down.bias / SCALE,
    }
    return {name: value.detach().half().contiguous().numpy() for name, value in weights.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("reviews", type=Path, help="the folder that sentiment/reviews.py filled")
    parser.add_argument("encoder", help="its name")
    parser.add_argument("out", type=Path, help="the safetensors file to write")
    parser.add_argument("--folds", type=Path, help="a folder for the calibrator's adapters")
    given = parser.parse_args()
    encoder = Encoder(given.encoder)
    every = dict(tasks(Sources(given.data, given.reviews), encoder))
    save_file(trained(every), given.out, {"name": encoder.name, "identity": encoder.identity})
    for number, fold in enumerate(FOLDS if given.folds else []):
        save_file(
            trained({n: task for n, task in every.items() if n not in fold}), given.folds / f"{number}.safetensors"
        )
