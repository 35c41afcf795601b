"""Times a first fit of fabsa, with its aspects and their sentiments, beside BERTopic and a zero-shot classifier."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from feedback import ASPECTS, sides
from markdown_table import markdown
from peers import HERE, TOPICS, peers_python, warm_up
from processes import foto_command, timed
from sklearn.metrics import f1_score

import foto

CLASSIFIED = 150
"""The classifier's time on so many texts is scaled to all, without its start. Both F1s are of these texts."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--environment", type=Path, default=HERE.parent / "out" / "peers", help="made if it is missing")
    options = parser.parse_args()
    python, table = (
        peers_python(options.environment),
        pd.read_csv(options.data / "feedback/fabsa.csv.gz", keep_default_na=False),
    )
    aspects = [aspect for aspect in ASPECTS["fabsa"] if aspect.get("headline") and "side" not in aspect]
    keywords, truth = (
        [own["keywords"] for own in aspects],
        [sides(table[:CLASSIFIED], own["pattern"]) != "" for own in aspects],
    )

    def f1(matches: np.ndarray) -> float:
        return np.mean([f1_score(wanted, found[:CLASSIFIED]) for wanted, found in zip(truth, matches, strict=True)])

    rows = {}
    with TemporaryDirectory() as name:
        warm_up(python, scratch := Path(name))
        table[["text"]].to_csv(file := scratch / "texts.csv")
        asked = [f"--aspect=a{i}={','.join(own)}" for i, own in enumerate(keywords)]
        for tool, more in (("foto --fast", ["--fast"]), ("foto", [])):
            command = foto_command("fit", file, *asked, *more, "-q", "--out", scratch / "fit")
            seconds = timed(command, FOTO_CACHE=str(scratch / f"cache of {tool}")).seconds
            found = foto.load(scratch / "fit").documents().filter(like="match_").to_numpy().T
            rows[tool] = {"seconds": seconds, "match_f1": f1(found)}
        run = timed(
            [python, HERE / "peer_runs.py", "BERTopic", file, json.dumps(keywords), TOPICS, out := scratch / "out.json"]
        )
        rows["BERTopic"] = {"seconds": run.seconds - json.loads(out.read_text())["refit"]}
        (given := scratch / "given.json").write_text(json.dumps([table["text"][:CLASSIFIED].tolist(), keywords]))
        timed([python, HERE / "zero_shot.py", given, out])
        found = json.loads(out.read_text())
        seconds = found["seconds"] * len(table) / CLASSIFIED
        rows["zero-shot"] = {"seconds": seconds, "match_f1": f1(np.array(found["scores"]) >= 0.5)}
    results = pd.DataFrame(rows).T.rename_axis("tool")
    results["times foto's time"] = results["seconds"] / results["seconds"]["foto"]
    print(markdown(results, f"fabsa, {len(table):,} texts and {len(aspects)} aspects", 2))


if __name__ == "__main__":
    main()
