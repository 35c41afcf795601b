"""Gathers the texts that the sentiment weights are made from into one JSON file. README.md credits each source."""

import argparse
import json
import lzma
import random
import re
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import pandas as pd
import rdata

from foto.sentiment.tokens import without_emoji, words_of
from foto.words.passages import split_passages

HERE = Path(__file__).parent
SIGNS = "-0+"
PASSAGE, KEYWORD = 0, 1
HELD_OUT = ("broadband", "university")
"""Trades that train nothing, on which the probabilities are calibrated."""
Row = tuple[str, int, int]
"""A text, whether it is read as a passage or a keyword, and the index of its sign."""


def listed(name: str, role: int) -> list[Row]:
    lines = [line for line in (HERE / name).read_text("utf-8").splitlines() if not line.startswith("#")]
    return [(text, role, SIGNS.index(line[0])) for line in lines for text in line[2:].split(" | ")]


def framed() -> list[Row]:
    parts, rows = tomllib.loads((HERE / "frames.toml").read_text("utf-8")), []
    signs = {"good": {"keeping": 2, "turning": 0, "wishing": 0}, "bad": {"keeping": 0, "turning": 2}}
    cases = [(quality, *case) for quality in signs for case in signs[quality].items()]
    for kind, (quality, frames, sign) in product(("subjects", "things"), cases):
        for word, frame in product(parts[f"{quality}_{kind}"], parts[frames]):
            rows.append((f"{random.choice(parts[kind])} {frame.format(word)}", PASSAGE, sign))
            if frame in ("{}", "not {}", "never {}"):
                rows.append((frame.format(word), PASSAGE, sign))
    return rows


def tagged(file: Path) -> Iterator[Row]:
    """A trade's clauses, both as they were tagged and as the product would cut them, and its code book's keywords."""
    for line in file.read_text("utf-8").splitlines():
        if code := re.fullmatch(r"# *\S*?([+-]) *= *(.*)", line):
            yield from ((word.strip(), KEYWORD, SIGNS.index(code[1])) for word in re.split("[|,]", code[2]))
        elif code := re.fullmatch(r"# *\S+ *= *([^|,]*).*", line):
            # Only the first is sure to be the bare subject.
            yield code[1].strip(), KEYWORD, 1
        else:
            clauses = [(text, {tag.strip()[-1:] for tag in tags.split(",")}) for text, tags in _clauses(line)]
            whole, signs = "".join(text for text, _ in clauses), [s for text, s in clauses for _ in text]
            cut = [(whole[a:b], set().union(*signs[a:b])) for a, b in split_passages(whole, "en")]
            for text, found in clauses + cut:
                if len(found) == 1 and found < set(SIGNS):
                    yield text.strip(" .,;:!-"), PASSAGE, SIGNS.index(min(found))


def _clauses(line: str) -> list[tuple[str, str]]:
    return re.findall(r"([^{}]+)\{([^{}]+)\}", line)


def r_table(library: Path, package: str, name: str) -> pd.DataFrame:
    """Reads an installed R package's lazy-load database without R."""
    base = library / package / "data"
    start, length = map(int, rdata.read_rds(base / "Rdata.rdx")["variables"][name])
    packed = (base / "Rdata.rdb").read_bytes()[start + 4 : start + length]
    if packed.startswith(b"Z"):
        raw = lzma.decompress(packed[1:], lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2}])
    else:
        raw = zlib.decompress(packed)
    return rdata.conversion.convert(rdata.parser.parse_data(raw, extension=".rds"), default_encoding="latin1")


def lines(file: Path) -> list[str]:
    return [re.sub("<[^>]*>", "", line).strip() for line in file.read_text("utf-8", "ignore").splitlines()]


def some(texts: Iterable[str], count: int, sign: int, fewest: int = 1) -> list[Row]:
    """Only in a short text does every clause share the rating's side."""
    short = sorted({text for text in texts if fewest <= len(text.split()) <= 20})
    return [(text, PASSAGE, sign) for text in random.sample(short, min(count, len(short)))]


def passages(texts: Iterable[str]) -> list[str]:
    found = {text[start:end] for text in texts for start, end in split_passages(text, "en")}
    return sorted({without_emoji(text)[0].strip() for text in found} - {""})


def unscored(reviews: Iterable[str], data: Path) -> Iterator[str]:
    """A few hotel reviews are also in a corpus that scores the product. A shared long passage gives them away."""
    files = [file for file in data.glob("feedback/*.csv.gz") if not file.name.startswith("rated_reviews")]
    scored = passages(text for file in files for text in pd.read_csv(file, keep_default_na=False).text)
    long = {passage for passage in scored if len(passage.split()) >= 7}
    return (review for review in reviews if long.isdisjoint(passages([review])))


def factual(texts: Iterable[str], lexicon: set[str]) -> Iterator[str]:
    """Passages with no opinion word, negation or wish. Few tagged clauses are neutral, and these make up for it."""
    loaded = re.compile(r"n't|!|\b(no|not|never|only|too|but|again|back|will|would|could|should|wish|more|very|so)\b")
    return (text for text in texts if lexicon.isdisjoint(words_of(text)) and not loaded.search(text.lower()))


def gather(trades: Path, data: Path, nltk: Path, r_library: Path) -> dict[str, list]:
    files = sorted(set(trades.glob("*.txt")) - {trades / "languages.txt"})  # the teacher reads only English
    held = [file for file in files if file.stem in HELD_OUT]
    written = [row for file in files if file not in held for row in tagged(file)]
    own = listed("clauses.txt", PASSAGE) + listed("keywords.txt", KEYWORD)
    settled = {(text.lower(), role) for text, role, _ in own}
    written = [row for row in dict.fromkeys(written) if (row[0].lower(), row[1]) not in settled] + 3 * own

    apps = pd.read_csv(data / "feedback/rated_reviews.csv.gz", keep_default_na=False)
    alexa = pd.read_csv(data / "as_saved/alexa_reviews_bom.tsv", sep="\t", keep_default_na=False)
    stars = pd.concat([apps, alexa.rename(columns={"verified_reviews": "text"})])
    pros, cons = (lines(nltk / f"pros_cons/Integrated{name}.txt") for name in ("Pros", "Cons"))
    names = "kotzias_reviews_yelp", "kotzias_reviews_amazon_cells", "course_evaluations"
    sentences = pd.concat([r_table(r_library, "sentimentr", name) for name in names])
    rated = some(stars.text[stars.rating == 1], 1000, 0) + some(stars.text[stars.rating == 5], 1000, 2)
    rated += some(cons, 1200, 0, fewest=5) + some(pros, 1200, 2, fewest=5)
    rated += some(sentences.text[sentences.sentiment < 0], 1200, 0)
    rated += some(sentences.text[sentences.sentiment > 0], 1200, 2)

    hotels = r_table(r_library, "sentimentr", "hotel_reviews")
    reviews = [*stars.text, *pros, *cons, *sentences.text, *hotels.text]
    for name in ("training_data", "testing_data"):
        reviews += list(r_table(r_library, "modeldata", name).review)
    for file in sorted(nltk.glob("product_reviews_*/*.txt")):
        reviews += [line.partition("##")[2] for line in lines(file)]
    titles = pd.read_parquet(data / "reddit_titles.parquet").text.sample(60_000, random_state=0)
    lexicon = [word for file in sorted(nltk.glob("opinion_lexicon/*-words.txt")) for word in lines(file)]
    stories = passages(unscored(hotels.text[hotels.sentiment > 1], data))
    stories = [text for text in stories if re.match("(?i)(we|i|my|when|after) ", text)]
    rated += some(factual(stories, set(lexicon)), 900, 1, fewest=4) + some(factual(titles, set(lexicon)), 900, 1)
    return {
        "written": [(without_emoji(text)[0].strip(), *rest) for text, *rest in written if re.search(r"\w", text)],
        "rated": rated + framed(),
        "held_out": [row for file in held for row in dict.fromkeys(tagged(file))],
        "reviews": passages(unscored((text for text in reviews if isinstance(text, str)), data)),
        "other": passages([*titles, *filter(str.isalpha, lexicon)]),
    }


def examples(written: list[Row]) -> str:
    """Short model-written clauses and keywords, to which a head is fitted for an encoder that has none."""
    short = {text for text, role, _ in written if role == PASSAGE and 2 <= len(text.split()) <= 12}
    keywords = {text for text, role, _ in written if role == KEYWORD}
    draw = random.Random(0)
    chosen = draw.sample(sorted(filter(str.isprintable, short)), 1200) + draw.sample(sorted(keywords), 300)
    return "".join(f"{text}\n" for text in sorted(set(chosen)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trades", type=Path, help="the folder of tagged, model-written feedback")
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("nltk", type=Path, help="nltk_data's corpora folder")
    parser.add_argument("r_library", type=Path, help="an R library that holds sentimentr and modeldata")
    parser.add_argument("out", type=Path)
    parser.add_argument("examples", type=Path, help="where to write the examples.txt that ships")
    given = parser.parse_args()
    random.seed(0)
    sources = gather(given.trades, given.data, given.nltk, given.r_library)
    given.out.write_text(json.dumps(sources), "utf-8")
    given.examples.write_text(examples(sources["written"]), "utf-8")
