"""Runs foto and its peers on the same texts, as whole processes, and prints time, memory and quality."""

import argparse
import gzip
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
from labelled import ASPECTS, headline, knn, named, nmi, positions
from markdown_table import markdown
from processes import Run, foto_command, timed
from sklearn.metrics import average_precision_score

import foto
from foto.findings.measures import topic_npmi
from foto.words.tokens import Tokenizer, Tokens

HERE = Path(__file__).parent
PEERS, TOPICS = ["BERTopic", "KeyNMF", "FASTopic"], 50
QUESTIONS = {"banking77": ["fee", "contactless", "identity"], "yahoo_titles": ["guitar", "divorce", "chemistry"]}


def peers_python(environment: Path) -> Path:
    """The peers need PyTorch, so they get an environment of their own."""
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "-r", HERE / "peers.txt"], check=True)
    return python


def warm_up(python: Path, scratch: Path) -> None:
    """Downloads the encoder and lets UMAP compile, so that no timed run waits for either."""
    timed(foto_command("example", "--out", example := scratch / "example.csv"))
    timed(foto_command("fit", example, "--fast", "-q", "--out", scratch / "example"))
    timed([python, HERE / "peer_runs.py", "BERTopic", example, '[["refund"]]', 9, scratch / "example.json"])


def found_by_foto(folder: Path) -> dict:
    analysis = foto.load(folder)
    documents = analysis.documents()
    return {
        "topics": documents["topic"],
        "words": analysis.topics()["words"],
        "scores": documents.filter(like="relevance_").to_numpy().T,
        "positions": np.vstack([positions(documents), positions(analysis.aspects())]),
    }


def quality(found: dict, table: pd.DataFrame, aspects: list[dict], tokens: Tokens) -> dict[str, float]:
    truths = [table["label"].isin(aspect["labels"]) for aspect in aspects]
    terms = [[tokens.tokenizer.term(word) for word in words[:10]] for words in found["words"]]
    figures = {
        "score_ap": np.mean(list(map(average_precision_score, truths, found["scores"]))),
        "nmi": nmi(table.assign(topic=list(found["topics"]))),
        "npmi": np.nanmean(topic_npmi(terms, tokens, None)),
    }
    if "positions" in found:
        points, anchors = np.split(np.array(found["positions"]), [len(table)])
        nearness = [-np.nan_to_num(np.linalg.norm(points - anchor, axis=1), nan=1e30) for anchor in anchors]
        figures["knn"] = knn(table.assign(x=points[:, 0], y=points[:, 1]))
        figures["map_ap"] = np.mean(list(map(average_precision_score, truths, nearness)))
    return figures


def in_server(folder: Path, questions: list[str]) -> dict[str, float]:
    """Median seconds from sending a new aspect to its saved count and texts, and to its map; and for one mark on it.

    As the page does, it names the parts of the answer that it holds. Each aspect is taken back before the next.
    """
    opener, held, seconds = build_opener(ProxyHandler({})), {}, {"count": [], "map": [], "mark": []}

    def send(action: str, fields: dict | None = None) -> bytes:
        body = None if fields is None else json.dumps(fields).encode()
        return opener.open(Request(f"{base}/api/{action}", body, {"Authorization": f"Bearer {token}"})).read()

    def answer(action: str, **fields: object) -> dict:
        content = gzip.decompress(send(action, fields | held))
        found = json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])
        tags = [tag for part in (found, *found["aspects"]) for tag in part["uses"]]
        held.update(revision=found["session"]["revision"], held=tags)
        return found

    def rest() -> None:
        while json.loads(send("status"))["busy"]:
            time.sleep(0.05)

    with subprocess.Popen(foto_command("serve", folder, "--no-browser"), stdout=subprocess.PIPE, text=True) as server:
        base, token = server.stdout.readline().split()[1].split("/?token=")
        answer("answer")
        for row, words in enumerate(questions):
            rest()
            start, found = time.perf_counter(), answer("add", words=words)
            seconds["count"].append(time.perf_counter() - start)
            while not found["session"]["mapped"]:
                time.sleep(0.05)
                if json.loads(send("status"))["version"] != found["session"]["version"]:
                    found = answer("answer")
            seconds["map"].append(time.perf_counter() - start)
            rest()
            start = time.perf_counter()
            answer("mark", aspect=found["aspects"][-1]["name"], row=row, relevant=False)
            seconds["mark"].append(time.perf_counter() - start)
            answer("undo")
            answer("undo")
        server.terminate()
    return {name: float(np.median(own)) for name, own in seconds.items()}


def compare(name: str, data: Path, python: Path, limit: float, scratch: Path) -> None:
    table, file = pd.read_csv(data / f"{name}.csv.gz", keep_default_na=False)[["text", "label"]], scratch / "texts.csv"
    table[["text"]].to_csv(file)
    aspects, tokens = headline(name) or ASPECTS[name][:3], Tokens(table["text"].tolist(), Tokenizer("en"))
    options = [f"--aspect={key}={','.join(words)}" for key, words in named(aspects).items()]
    rows = {}

    def record(tool: str, run: Run, found: dict | None) -> None:
        seconds = run.seconds - (found or {}).get("refit", 0)
        rows[tool] = {
            "seconds": seconds,
            "GB": run.gigabytes,
            **(quality(found, table, aspects, tokens) if found else {}),
        }
        print(name, tool, rows[tool], file=sys.stderr, flush=True)

    for tool, more in (("foto --fast", ["--fast"]), ("foto", [])):
        run = timed(
            foto_command("fit", file, *options, "--topics", TOPICS, *more, "-q", "--out", scratch / "fit"),
            FOTO_CACHE=(cache := str(scratch / f"cache of {name} and {tool}")),
        )
        record(tool, run, found_by_foto(scratch / "fit"))
    asking = [
        foto_command("focus", scratch / "fit", "--aspect", words, "-q", "--out", scratch / "focus")
        for words in QUESTIONS[name]
    ]
    focus = np.median([timed(command, FOTO_CACHE=cache).seconds for command in asking])
    live, refit = in_server(scratch / "fit", QUESTIONS[name]), np.nan
    for peer in PEERS:
        keywords, out = json.dumps(list(named(aspects).values())), scratch / f"{name}-{peer}.json"
        run = timed(
            [python, HERE / "peer_runs.py", peer, file, keywords, TOPICS, out], 1e6 if peer == "BERTopic" else limit
        )
        found = json.loads(out.read_text()) if run.finished else None
        record(peer if found else f"{peer} (stopped)", run, found)
        refit = (found or {}).get("refit", refit)

    results, whole = pd.DataFrame(rows).T.rename_axis("tool"), rows["BERTopic"]["seconds"]
    results.insert(1, "times BERTopic's speed", whole / results["seconds"])
    print(markdown(results, f"{name}, {len(table):,} texts").replace("nan", ""))
    print(f"foto focus: {focus:.1f} s, {whole / focus:.0f} times faster than that BERTopic run.")
    print(f"BERTopic's refit on ready vectors: {refit:.1f} s.")
    print(f"A new aspect in the server: {live['count']:.2f} s, {refit / live['count']:.0f} times faster than that.")
    print(f"Its map: {live['map']:.2f} s. One mark: {live['mark']:.2f} s.\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpora", nargs="+", choices=QUESTIONS, default=list(QUESTIONS))
    parser.add_argument("--environment", type=Path, default=HERE.parent / "out" / "peers", help="made if it is missing")
    parser.add_argument("--limit", type=float, default=1800, help="seconds after which KeyNMF or FASTopic is stopped")
    options = parser.parse_args()
    python = peers_python(options.environment)
    with TemporaryDirectory() as scratch:
        warm_up(python, Path(scratch))
        for name in options.corpora:
            compare(name, options.data, python, options.limit, Path(scratch))
    print(f"foto --help: {min(timed(foto_command('--help')).seconds for _ in range(3)):.2f} s.")


if __name__ == "__main__":
    main()
