"""How a command's time grows with ten times the texts, the words in a text and the aspects; and what proposing adds."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from labelled import run_parts
from markdown_table import markdown
from processes import foto_command, timed

KEYWORDS = list(tomllib.loads(Path(__file__).with_name("rare_aspects.toml").read_text("utf-8"))["narrow"])


def aspects(count: int) -> list[str]:
    return [f"--aspect=a{i}={words}" for i, words in enumerate(KEYWORDS[:count])]


def fit(texts: pd.Series, folder: Path, *options: str) -> float:
    """With an empty cache."""
    folder.mkdir()
    texts.to_csv(file := folder / "texts.csv", index=False)
    return timed(foto_command("fit", file, *options, "-q", "--out", folder / "fit"), FOTO_CACHE=str(folder)).seconds


def tenfold(data: Path) -> None:
    titles = pd.read_parquet(data / "reddit_titles.parquet")["text"].sample(30_000, random_state=0, ignore_index=True)
    with TemporaryDirectory() as name:
        scratch, strung = Path(name), titles[:20_000].groupby(titles.index[:20_000] // 10).agg(". ".join)
        few, many = (fit(titles[:count], scratch / str(count), *aspects(3)) for count in (3000, 30_000))
        short, long = fit(titles[:2000], scratch / "short", *aspects(3)), fit(strung, scratch / "long", *aspects(3))
        asking = (
            foto_command(
                "focus", scratch / "30000/fit", *aspects(3 + count)[3:], "-q", "--out", scratch / f"{count} asked"
            )
            for count in (5, 50)
        )
        rows = {
            "`fit`, 3,000 texts": (few, many),
            "`fit`, 2,000 texts of one title each": (short, long),
            "`focus`, 5 aspects on 30,000 texts": [
                timed(own, FOTO_CACHE=str(scratch / "30000")).seconds for own in asking
            ],
        }
    table = pd.DataFrame(rows, ["seconds", "with ten times as many"]).T.rename_axis("work")
    print(markdown(table.assign(ratio=table.iloc[:, 1] / table["seconds"]), "Growth", 1))


def proposing(data: Path) -> None:
    texts = pd.read_csv(data / "feedback/fabsa.csv.gz", keep_default_na=False)["text"]
    with TemporaryDirectory() as name:
        plain, proposed = fit(texts, Path(name, "plain")), fit(texts, Path(name, "proposed"), "--codebook", "auto")
    print(f"fabsa, {len(texts):,} texts: {plain:.1f} s without aspects, {proposed:.1f} s with a proposed code book.")


if __name__ == "__main__":
    run_parts(__doc__, {"tenfold": tenfold, "proposing": proposing})
