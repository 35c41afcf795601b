"""Trains the two calibrators of foto.relevance, and writes them into the package. Run adapt.py with --folds first."""

import argparse
import json
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benches import Case
from cases import TrainingSet
from corpora import Sources
from scipy.special import expit

from foto import Aspect
from foto.relevance.calibrator import REACH, WEIGHTS, as_inputs, shipped
from foto.relevance.keywords import KeywordModel

# Real texts count for most. A model's own texts are more oblique than people's, and alone would teach undercounting.
GROUPS = {"real": 2.5, "long": 1.5, "pooled": 0.8, "written": 0.2, "wide": 1, "reddit": 0.5, "news": 1, "tight": 2}
GROUPS |= {"twos": 2, "narrow": 1.5, "oblique": 1, "absent": 1.5, "rare": 1.5, "toy": 1}
NETWORKS, HIDDEN, STEPS, BATCH, DECAY = 4, 16, 3000, 1024, 5e-4
NOISE = 0.4
"""On the statistics, which are one number an aspect: a few thousand aspects could be learned by heart."""


class Sample(NamedTuple):
    columns: list[str]
    statistics: list[str]
    inputs: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    interest: np.ndarray
    groups: np.ndarray


def sample(cases: Iterable[Case], stage: str) -> Sample:
    """Some texts of each aspect, mostly the likely ones, with weights that undo that."""
    rng, parts = np.random.default_rng(0), []
    for case in cases:
        learner, aspect = case.bench.learner, Aspect(case.keywords)
        if stage == "answer":
            scorer, (columns, *_) = learner.study(aspect, case.side)
            statistics, guess = scorer.statistics, np.maximum(expit(columns["first"]) ** 0.7, 0.3 * columns["inside"])
        else:
            (columns, *_), statistics = learner.from_keywords(KeywordModel.of(aspect, None, learner))
            guess = expit(6 * (columns["above"] - 0.9) + 8 * columns["scattered"]) ** 0.7
        truth = case.truth[case.bench.distinct.rows].astype(int)
        interest = np.where(truth == 1, 1, guess + 0.03) * (truth >= 0)
        chance = np.minimum(1, interest * min(3, 250 / interest.sum()))
        rows, count = np.flatnonzero(rng.random(len(truth)) < chance), (truth == 1).sum()
        # The themes that people ask for are commoner than most codes in training.
        prior = 0.3 if case.group in ("absent", "rare") else np.clip(count / (truth >= 0).sum() / 0.06, 0.15, 6) ** 0.8
        inputs = as_inputs(
            {name: column[rows] for name, column in columns.items()} | statistics, [*columns, *statistics]
        )
        parts.append(
            (inputs, truth[rows], prior / (count + 10) / chance[rows], interest[rows], [case.group] * len(rows))
        )
    print(f"{stage}: {len(parts):,} aspects", flush=True)
    return Sample(list(columns), list(statistics), *map(np.concatenate, zip(*parts, strict=True)))


def network(inputs: np.ndarray, data: Sample, rng: np.random.Generator) -> list[np.ndarray]:
    """Weighted logistic loss, by Adam."""
    names, kinds = np.unique(data.groups, return_inverse=True)
    chance = data.weights * data.interest * np.array([GROUPS[name] for name in names])[kinds]
    batches, width = rng.choice(len(inputs), (STEPS, BATCH), p=chance / chance.sum()), inputs.shape[1]
    jitter = (rng.normal(0, NOISE, (64 * BATCH, width)) * (np.arange(width) >= len(data.columns))).astype(np.float32)
    start = rng.normal(0, 0.07, (width, HIDDEN)), np.zeros(HIDDEN), rng.normal(0, 0.2, HIDDEN), np.zeros(width), [-3]
    hidden, hidden_bias, output, linear, bias = parameters = [np.array(each, np.float32) for each in start]
    moments = [(0 * each, 0 * each) for each in parameters]
    for step, rows in enumerate(batches, start=1):
        x = inputs[rows] + jitter[rng.integers(63 * BATCH) :][:BATCH]
        h = np.tanh(x @ hidden + hidden_bias)
        error = ((expit(h @ output + x @ linear + bias) - data.truth[rows]) * 0.1 / data.interest[rows] / BATCH).astype(
            "f4"
        )
        back = error[:, None] * output * (1 - h * h)
        gradients = x.T @ back + DECAY * hidden, back.sum(axis=0), error @ h + 0.3 * DECAY * output
        gradients += error @ x + DECAY * linear, error.sum(keepdims=True)
        rate = 0.015 * min(step / 50, 1.01 - step / STEPS)
        for parameter, gradient, (speed, size) in zip(parameters, gradients, moments, strict=True):
            speed += 0.1 * (gradient - speed)
            size += 0.01 * (gradient**2 - size)
            parameter -= rate * speed / (np.sqrt(size / (1 - 0.99**step)) + 1e-8)
    return parameters


def calibrator(data: Sample) -> dict[str, list]:
    """The mean of several networks, as one: a single one's counts depend on its seed."""
    mean, scale = data.inputs.mean(axis=0, dtype=float), data.inputs.std(axis=0, dtype=float)
    scale[scale < 1e-6] = np.inf  # an input that never varied says nothing
    inputs, rng = ((data.inputs - mean) / scale).clip(-REACH, REACH).astype(np.float32), np.random.default_rng(0)
    hidden, hidden_bias, output, linear, bias = zip(*(network(inputs, data, rng) for _ in range(NETWORKS)), strict=True)
    weights = {
        "mean": mean,
        "scale": scale.clip(max=1e9),
        "hidden": np.hstack(hidden),
        "hidden_bias": np.hstack(hidden_bias),
    }
    weights |= {
        "output": np.hstack(output) / NETWORKS,
        "linear": np.mean(linear, axis=0),
        "bias": np.mean(bias, axis=0),
    }
    return {"names": data.columns + data.statistics} | {
        k: v.astype(float).round(4).tolist() for k, v in weights.items()
    }


def train(stage: str, data: Sample) -> None:
    WEIGHTS.write_text(json.dumps(json.loads(WEIGHTS.read_bytes()) | {stage: calibrator(data)}, separators=",:") + "\n")
    shipped.cache_clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("reviews", type=Path, help="the folder that sentiment/reviews.py filled")
    parser.add_argument("work", type=Path, help="the folder with the folds' adapters; what is read is kept there too")
    given = parser.parse_args()
    for stage in ("seeds", "answer"):
        data = sample(TrainingSet(Sources(given.data, given.reviews), given.work), stage)
        (given.work / f"{stage}.sample").write_bytes(pickle.dumps(data))
        train(stage, data)
