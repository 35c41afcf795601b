"""The corpora that the adapter and the calibrator are trained on. None of them scores foto."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
TRAINING = HERE.parent
SUBREDDITS = tomllib.loads((HERE / "subreddits.toml").read_text("utf-8"))
NEWS = {"yahoo_titles": 7000, "bbc": 2225, "huffpost": 3500, "agnews": 2000}
WRITTEN = sorted(path.stem for path in (TRAINING / "feedback").glob("*.txt") if path.stem != "languages")
FOLDS = ["hotels", "courses", "pros_cons", "alexa_reviews"], ["foods", "restaurants", "electronics", "rated_reviews"]
"""Real reviews. The calibrator must see each through an adapter that was trained without it."""
REAL = [*FOLDS[0], *FOLDS[1]]


@dataclass(frozen=True)
class Sources:
    data: Path
    """The folder of public corpora."""
    reviews: Path
    """The folder that sentiment/reviews.py filled."""

    def table(self, name: str) -> pd.DataFrame:
        """With `text` and `label`. For feedback that is codes with their sides, or missing for a row not read."""
        if name in WRITTEN:
            lines = [line for line in lines_of(name) if line.endswith("}")]
            labels = [" ".join(re.findall(r"\{(.*?)\}", line)).replace(",", " ") for line in lines]
            return pd.DataFrame({"text": [re.sub(r"\{.*?\}", "", line) for line in lines], "label": labels})
        if name in REAL:
            labels = {
                int(row): codes for row, _, codes in (line.partition(" ") for line in lines_of(name)) if row.isdigit()
            }
            return pd.DataFrame({"text": self._reviews(name)}).assign(label=pd.Series(labels))
        if name in NEWS:
            table = pd.read_csv(self.data / f"{name}.csv.gz", keep_default_na=False)[["text", "label"]]
            return table.sample(NEWS[name], random_state=0)
        wanted, rng = list(SUBREDDITS[name.removeprefix("reddit_")]), np.random.default_rng(0)
        table = pd.read_parquet(self.data / "reddit_titles.parquet", filters=[("label", "in", wanted)])
        table = table[table["text"].str.len().between(20, 120)].sample(frac=1, random_state=0)
        return pd.concat([rows[: int(np.exp(rng.uniform(3.6, 6.5)))] for _, rows in table.groupby("label")])

    def _reviews(self, name: str) -> pd.Series:
        if name == "rated_reviews":
            return pd.read_csv(self.data / "feedback/rated_reviews.csv.gz", keep_default_na=False)["text"][:3000]
        if name == "alexa_reviews":
            path = self.data / "as_saved/alexa_reviews_bom.tsv"
            return pd.read_csv(path, sep="\t", keep_default_na=False)["verified_reviews"]
        return pd.read_csv(self.reviews / f"{name}.csv", keep_default_na=False)["text"]


def lines_of(name: str) -> list[str]:
    return (TRAINING / ("labels" if name in REAL else "feedback") / f"{name}.txt").read_text("utf-8").splitlines()


def code_book(name: str) -> dict[str, list[list[str]]]:
    """Each code with its alternative lists of keywords."""
    entries = (line[1:].partition("=") for line in lines_of(name) if re.match(r"# *[\w.+-]+ *=", line))
    return {code.strip(): keyword_lists(lists) for code, _, lists in entries}


def keyword_lists(typed: str) -> list[list[str]]:
    return [[word.strip() for word in words.split(",") if word.strip()] for words in typed.split("|")]


def signs_on(codes: str, labels: pd.Series) -> list[list[str] | None]:
    """The sides that each row takes on the codes of a pattern, and on their narrower ones."""
    pattern = re.compile(rf"(?:^| )(?:{codes})(?:\.[\w.]*?)?([-+0])(?= |$)")
    return [pattern.findall(label) if isinstance(label, str) else None for label in labels]
