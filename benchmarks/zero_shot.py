"""Asks a zero-shot classifier of each text and aspect, in the peers' environment. reviews.py starts it."""

import json
import sys
import time
from pathlib import Path

from transformers import pipeline

MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"


def main(given: Path, out: Path) -> None:
    texts, aspects = json.loads(given.read_text("utf-8"))
    # Its weights are published in 16 bits, which a CPU multiplies far more slowly.
    classify = pipeline("zero-shot-classification", MODEL, device="cpu", dtype="float32")
    labels = [" or ".join(own) for own in aspects]
    options = {"hypothesis_template": "This text is about {}.", "multi_label": True, "batch_size": len(labels)}
    classify(texts[0], labels, **options)
    start, answers = time.perf_counter(), classify(texts, labels, **options)
    seconds = time.perf_counter() - start
    scores = [[own["scores"][own["labels"].index(label)] for own in answers] for label in labels]
    out.write_text(json.dumps({"seconds": seconds, "scores": scores}), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
