"""Distils the teacher's logits into the shipped weights: a GRU for English, and a head on the multilingual encoder."""

import argparse
import json
import random
import string
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from teach import DEVICE, batches
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModel

from foto.sentiment.tokens import WordPieces, words_of

WORDS, ENDINGS, EMBEDDING, STATE, HIDDEN = 15_000, 600, 80, 192, 256
STEPS, BATCH, RATE = 20_000, 1024, 3e-3
TEMPERATURE = 1.3
"""The teacher is too sure of itself."""
KEYWORD_PIECES = 6
"""Nobody types a longer keyword, so the teacher's guess at one is not worth learning."""
NOISE = 0.02
"""Added to each dimension of an English vector, to stand for the gap between it and its translation's."""


@torch.inference_mode()
def encode(folder: Path, texts: Sequence[str]) -> torch.Tensor:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    model = AutoModel.from_pretrained(folder).to(DEVICE).eval().half()
    vectors = torch.empty(len(texts), model.config.hidden_size, dtype=torch.half, device=DEVICE)
    for rows, ids in batches(tokenizer, texts):
        vectors[rows] = nn.functional.normalize(model(ids)[0].mean(1))
    return vectors


def vocabulary_of(texts: Sequence[str]) -> list[str]:
    counts = Counter(word for text in texts for word in words_of(text))
    letters = list(string.ascii_lowercase + string.digits)
    words = list(dict.fromkeys(letters + [word for word, _ in counts.most_common(WORDS)]))
    known = set(words)
    endings = Counter(word[i:] for word in counts for i in range(3, len(word)) if word[:i] in known)
    return words + [f"##{end}" for end in dict.fromkeys(letters + [end for end, _ in endings.most_common(ENDINGS)])]


def head(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 6))


class Student(nn.Module):
    """Embeddings start from the encoders' vectors of each word, so a rare word is read like its synonyms."""

    def __init__(self, known: torch.Tensor) -> None:
        super().__init__()
        self.known = (known - known.mean(0)) / known.std()  # not by dimension: some are always zero
        self.project = nn.Linear(known.shape[1], EMBEDDING, bias=False)
        self.own = nn.Parameter(torch.zeros(len(known), EMBEDDING))
        self.gru = nn.GRU(EMBEDDING, STATE, batch_first=True, bidirectional=True)
        self.head = head(2 * STATE)

    def embeddings(self) -> torch.Tensor:
        return 0.3 * self.project(self.known) + self.own

    def pooled(self, ids: torch.Tensor) -> torch.Tensor:
        embedded = nn.functional.dropout(nn.functional.embedding(ids, self.embeddings()), 0.1, self.training)
        return self.gru(embedded)[0].amax(1)


def fit(model: nn.Module, predict: Callable, groups: list[torch.Tensor], targets: torch.Tensor, steps: int) -> None:
    """Each batch is drawn from one group of rows. `targets` are probabilities, or zeros where there is no loss."""
    optimiser = torch.optim.AdamW(model.parameters(), RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.05, cycle_momentum=False)
    for length in random.choices(range(len(groups)), [len(group) for group in groups], k=steps):
        rows = groups[length][torch.randint(len(groups[length]), (BATCH,), device=DEVICE)]
        logits = predict(rows, length).view(BATCH, 2, 3)
        (-(targets[rows] * logits.log_softmax(2)).sum() / BATCH).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def arrays(prefix: str, model: nn.Module) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": value.half().cpu().numpy() for name, value in model.state_dict().items()}


def distil(taught: Path, english: Path, multilingual: Path, out: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    texts = json.loads((taught / "texts.json").read_bytes())
    targets = torch.from_numpy(np.load(taught / "logits.npy")).to(DEVICE).float().div(TEMPERATURE).softmax(2)
    vocabulary = vocabulary_of(texts)
    pieces = list(map(WordPieces(vocabulary), texts))
    lengths = torch.tensor([len(row) for row in pieces], device=DEVICE)
    padded = np.zeros((len(texts), int(lengths.max())), np.int32)
    for row, found in zip(padded, pieces, strict=True):
        row[: len(found)] = found
    ids = torch.from_numpy(padded).to(DEVICE)
    targets[lengths > KEYWORD_PIECES, 1] = 0
    groups = [torch.where((lengths == length) & (lengths > 0))[0] for length in range(ids.shape[1] + 1)]

    bare = [piece.removeprefix("##") for piece in vocabulary]
    student = Student(torch.cat([encode(english, bare), encode(multilingual, bare)], 1).float()).to(DEVICE)
    fit(student, lambda rows, length: student.head(student.pooled(ids[rows, :length])), groups, targets, STEPS)

    vectors, top = encode(multilingual, texts), head(384).to(DEVICE)
    scale = vectors.shape[1] ** 0.5

    def noisy(rows: torch.Tensor, _: int) -> torch.Tensor:
        return top(scale * (vectors[rows].float() + NOISE * torch.randn(BATCH, vectors.shape[1], device=DEVICE)))

    fit(top, noisy, [torch.cat(groups)], targets, STEPS // 3)
    top[0].weight.data *= scale

    table = student.eval().embeddings().detach().cpu().numpy()
    step = np.abs(table).max(1, keepdims=True) / 127
    weights = {
        "vocabulary": np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
        "embeddings": np.rint(table / step).astype(np.int8),
        "embedding_steps": step.astype(np.float16),
    }
    save_file(weights | arrays("gru", student.gru) | arrays("english", student.head) | arrays("multilingual", top), out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taught", type=Path, help="the folder that teach.py filled")
    parser.add_argument("english", type=Path, help="a folder with all-MiniLM-L6-v2")
    parser.add_argument("multilingual", type=Path, help="a folder with paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("out", type=Path, help="the safetensors file to write")
    given = parser.parse_args()
    distil(given.taught, given.english, given.multilingual, given.out)
