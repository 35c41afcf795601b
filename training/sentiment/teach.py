"""Fine-tunes RoBERTa on the labelled texts, and has it label many more for the student. Wants a GPU."""

import argparse
import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import cross_entropy
from transformers import AutoModelForMaskedLM, AutoModelForSequenceClassification

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
EPOCHS, BATCH, RATE, SMOOTHING = 3, 64, 4e-5, 0.03
MOST_TOKENS, MASKED_SHARE = 64, 0.25
WRITTEN_VARIANTS, REVIEW_VARIANTS, PHRASES = 30, 3, 150_000
"""The model-written clauses span many trades but are few, so they get the most variants."""


def batches(tokenizer: Tokenizer, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
    """Rows of one length, which need no padding."""
    ids = [encoding.ids for encoding in tokenizer.encode_batch_fast(list(texts))]
    lengths = np.array([len(row) for row in ids])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for part in np.array_split(rows, -(-len(rows) * length // 50_000)):
            yield part, torch.from_numpy(np.array([ids[row] for row in part])).to(DEVICE)


@torch.inference_mode()
def variants(model: torch.nn.Module, tokenizer: Tokenizer, texts: Sequence[str]) -> list[str]:
    """Redraws some of each text's tokens from the masked language model, as TinyBERT's augmentation does."""
    found = []
    for _, ids in batches(tokenizer, texts):
        draw = torch.rand(ids.shape, device=DEVICE)
        draw[:, [0, -1]] = 2
        masked = (draw < MASKED_SHARE) | (draw == draw.min(1, keepdim=True).values)
        states = model.roberta(ids.masked_fill(masked, tokenizer.token_to_id("<mask>")))[0]
        best = model.lm_head(states[masked]).topk(50)
        ids[masked] = best.indices.gather(1, (best.values.float() / 1.3).softmax(1).multinomial(1))[:, 0]
        found += [text.strip() for text in tokenizer.decode_batch(ids.tolist())]
    return found


def phrases(texts: Sequence[str], count: int) -> list[str]:
    """Runs of one to three words, which stand in for keywords."""
    found = []
    for text in random.choices(texts, k=count):
        if words := re.findall(r"[a-z']+", text.lower()):
            start = random.randrange(len(words))
            found.append(" ".join(words[start : start + random.choice((1, 2, 2, 3))]))
    return found


def plain(text: str) -> str:
    """The student sees no capitals, and a final stop should tell neither of them anything."""
    return " " + text.lower().strip(" .,;:")


def fine_tune(folder: Path, tokenizer: Tokenizer, rows: list) -> torch.nn.Module:
    """Six outputs: three for the text as a passage, three for it as a keyword."""
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=6).to(DEVICE).train()
    encoded = [torch.tensor(e.ids) for e in tokenizer.encode_batch_fast([plain(row[0]) for row in rows])]
    ids = torch.nn.utils.rnn.pad_sequence(encoded, True, model.config.pad_token_id).to(DEVICE)
    roles, signs = torch.tensor([row[1:] for row in rows], device=DEVICE).T
    order = [part for _ in range(EPOCHS) for part in torch.randperm(len(rows)).split(BATCH)]
    optimiser = torch.optim.AdamW(model.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, len(order), pct_start=0.1, cycle_momentum=False)
    for part in order:
        batch = ids[part]
        with torch.autocast(DEVICE, torch.bfloat16):
            logits = model(batch, batch != model.config.pad_token_id).logits.view(-1, 2, 3)
        cross_entropy(logits[range(len(part)), roles[part]].float(), signs[part], label_smoothing=SMOOTHING).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return model.eval().bfloat16()


@torch.inference_mode()
def label(model: torch.nn.Module, tokenizer: Tokenizer, texts: Sequence[str]) -> np.ndarray:
    logits = np.empty((len(texts), 2, 3), np.float16)
    for rows, ids in batches(tokenizer, [plain(text) for text in texts]):
        logits[rows] = model(ids).logits.view(-1, 2, 3).float().cpu().numpy()
    return logits


def teach(sources: dict[str, list], folder: Path, out: Path) -> tuple[torch.nn.Module, Tokenizer]:
    random.seed(0)
    torch.manual_seed(0)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(MOST_TOKENS)
    written, rated = ([row[0] for row in sources[name]] for name in ("written", "rated"))
    filler = AutoModelForMaskedLM.from_pretrained(folder).to(DEVICE).eval().bfloat16()
    near = variants(filler, tokenizer, written * WRITTEN_VARIANTS + rated * 5)
    far = variants(filler, tokenizer, near + sources["reviews"] * REVIEW_VARIANTS)
    short = phrases(near, PHRASES) + phrases(sources["reviews"], PHRASES) + phrases(sources["other"], PHRASES // 2)
    # The labelled texts come several times, since the teacher is surest of them.
    texts = 8 * written + 2 * rated + sorted({*sources["reviews"], *sources["other"], *near, *far, *short})
    model = fine_tune(folder, tokenizer, sources["written"] + sources["rated"])
    out.mkdir(parents=True, exist_ok=True)
    np.save(out / "logits.npy", label(model, tokenizer, texts))
    (out / "texts.json").write_text(json.dumps(texts), "utf-8")
    return model, tokenizer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the file that sources.py wrote")
    parser.add_argument("roberta", type=Path, help="a folder with FacebookAI/roberta-base")
    parser.add_argument("out", type=Path, help="a folder for the texts and the teacher's logits")
    given = parser.parse_args()
    teach(json.loads(given.sources.read_bytes()), given.roberta, given.out)
