"""Tags some public texts with spaCy's en_core_web_sm, for the tagger to learn from. Writes one JSON line for each."""

import argparse
import csv
import json
import random
from pathlib import Path

import spacy

BY_TAG = {
    **dict.fromkeys(["NN", "NNS"], "noun"),
    **dict.fromkeys(["NNP", "NNPS"], "proper"),
    "JJ": "adjective",
    **dict.fromkeys(["VBN", "VBD"], "past"),
    "VBG": "ing",
    **dict.fromkeys(["VB", "VBP", "VBZ"], "verb"),
}
WORDS_FROM_A_FILE = 130_000


def texts_in(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        texts = [row["text"][:600] for row in csv.DictReader(file)]
    random.Random(0).shuffle(texts)
    return texts[: int(len(texts) * WORDS_FROM_A_FILE / sum(len(text.split()) for text in texts)) + 1]


def word_class(token: spacy.tokens.Token) -> str:
    own = BY_TAG.get(token.tag_, "other")
    return "person" if own == "proper" and token.ent_type_ == "PERSON" else own


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("tables", type=Path, nargs="+", help="CSV files with a column 'text'")
    given = parser.parse_args()
    tagger = spacy.load("en_core_web_sm", exclude=["parser", "lemmatizer", "attribute_ruler"])
    with given.out.open("w", encoding="utf-8") as out:
        for document in tagger.pipe(text for path in given.tables for text in texts_in(path)):
            print(json.dumps([document.text, [[token.idx, word_class(token)] for token in document]]), file=out)
