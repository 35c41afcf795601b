"""Commands that make an analysis: fit, focus and place."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from foto.aspects.definition import Aspect, split_list
from foto.cli import options
from foto.cli.terminal import show, warn, working
from foto.errors import InputError
from foto.papers.recipe import Recipe
from foto.table.reading import Reading

if TYPE_CHECKING:
    from foto.analysis.result import Result
    from foto.workers.local import Workers


def fit(
    file: options.Table,
    out: options.OutFolder,
    text: options.TextColumn = None,
    aspect: options.Aspects = None,
    codebook: options.Codebook = None,
    strike: options.Strikes = None,
    exclude: options.Exclusions = None,
    like: options.Likes = None,
    unlike: options.Unlikes = None,
    cutoff: options.Cutoffs = None,
    description: options.Descriptions = None,
    side: options.Sides = None,
    llm: options.Llm = None,
    llm_model: options.LlmModel = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="Survey weights, for all shares and impacts.")] = None,
    model: Annotated[Literal["focus", "foto", "wtm", "plsv"], Option(help="FocusMap, or a paper's model.")] = "focus",
    topics: Annotated[str, Option(metavar="N|auto", help="The number of topics.")] = "auto",
    dims: Annotated[int, Option(metavar="2|3", help="Dimensions of the map.")] = 2,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same result.")] = 0,
    language: Annotated[str | None, Option(metavar="CODE", help="Such as de, or en,de.  [default: detected]")] = None,
    pretokenized: Annotated[bool, Option("--pretokenized", help="Split on white space; change no word.")] = False,
    whole_texts: Annotated[bool, Option("--whole-texts", help="Also read quoted replies and signatures.")] = False,
    keep_non_answers: Annotated[bool, Option("--keep-non-answers", help="Count N/A and its like as answers.")] = False,
    ignore: Annotated[list[str] | None, Option(metavar="WORD,...", help="Keep these words out of topics.")] = None,
    sheet: options.Sheet = None,
    kind: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    dates: options.Dates = None,
    decimal: options.Decimal = None,
    max_terms: Annotated[int | None, Option(metavar="N", help="Most words and phrases to keep.")] = None,
    encoder: Annotated[str | None, Option(metavar="NAME|FOLDER", help="FocusMap: another sentence encoder.")] = None,
    fast: Annotated[bool, Option("--fast", help="FocusMap: many times faster, at some cost in quality.")] = False,
    sample: Annotated[
        int | None,
        Option(metavar="N", help="FocusMap: fit on N texts and place the rest.  [default: 50000, past 100000 rows]"),
    ] = None,
    scheduler: options.Scheduler = None,
    vectors: options.Vectors = None,
    ranking: options.Rankings = None,
    word_vectors: Annotated[Path | None, Option(metavar="FILE", help="Papers' models: word2vec or GloVe.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Papers' models: passes over the texts.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Papers' models: texts in a step.")] = None,
    learning_rate: Annotated[float | None, Option(metavar="RATE", help="Papers' models: Adam's highest rate.")] = None,
    schedule: Annotated[str | None, Option(metavar="cosine|constant", help="Papers' models: the rate.")] = None,
    start: Annotated[str | None, Option(metavar="clusters|random", help="Papers' models: starting values.")] = None,
    word_dropout: Annotated[float | None, Option(metavar="SHARE", help="Papers' models: words hidden.")] = None,
    ranking_weight: Annotated[float | None, Option(metavar="W", help="FoTo: 1 is the authors' weight.")] = None,
    device: options.Device = "auto",
    quiet: options.Quiet = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Map a table of texts, focused on the aspects that you name."""
    from foto import operations
    from foto.analysis.selection import weighted
    from foto.analysis.settings import Settings
    from foto.files import remember
    from foto.storage.store import check_save
    from foto.storage.work import Work
    from foto.table.corpus import read_corpus

    count = int(topics) if topics.isdecimal() else topics
    reading = whole_texts, keep_non_answers, tuple(word for own in ignore or [] for word in split_list(own))
    settings = Settings(count, dims, seed, language, pretokenized, max_terms, fast, sample, *reading)
    aspects = options.parse_aspects(aspect, codebook)
    aspects = options.refined(
        aspects,
        strike=strike,
        exclude=exclude,
        like=like,
        unlike=unlike,
        cutoff=cutoff,
        description=description,
        side=side,
    )
    training = _given(
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        schedule=schedule,
        start=start,
        word_dropout=word_dropout,
        ranking_weight=ranking_weight,
    )
    if model == "focus":
        _refuse(_given(ranking=ranking, word_vectors=word_vectors) | training, "the papers' models. Add --model foto")
        own: tuple[Any, ...] = encoder, options.read_vectors(vectors)
    else:
        foreign = _given(encoder=encoder, fast=fast or None, sample=sample, scheduler=scheduler, vectors=vectors)
        _refuse(foreign | ({"codebook auto": True} if codebook == options.AUTO else {}), "FocusMap. Leave out --model")
        own = model, Recipe(**training), word_vectors, options.parse_rankings(ranking)
    if llm and codebook != options.AUTO:
        raise InputError("A language model names proposed aspects. Add --codebook auto, or see foto teach --llm.")
    check_save(Work.after_fit(aspects), out, overwrite)
    namer = options.language_model(llm, llm_model, None)
    remember(Path(file))
    with _workers(scheduler, out) as workers:
        corpus = read_corpus(file, Reading(text, sheet, kind, header, encoding)).spelt(dates, decimal)
        if weight:
            operations.check_weights(corpus, weight)
        with working(device, quiet) as progress:
            where = {"workers": workers} if model == "focus" else {}
            if codebook == options.AUTO:
                result = operations.fit_proposing(corpus, aspects, settings, *own, progress, namer=namer, **where)
            else:
                result = operations.fit(model, corpus, aspects, settings, *own, progress, **where)
        _finish(weighted(result, weight) if weight else result, out, overwrite, quiet)


@contextmanager
def _workers(scheduler: str | None, out: Path) -> Iterator["Workers"]:
    """Shards wait beside the analysis until that is saved, so that the same command takes a killed run up again."""
    from foto.files import remove_shards
    from foto.workers.cluster import connected, workers_for

    folder, saved = out.resolve().parent / f"{out.resolve().name}.unfinished", False
    try:
        with nullcontext() if scheduler is None else connected(scheduler) as client:
            yield workers_for(client, folder)
        saved = True
    finally:
        if saved or not any(folder.glob("*.npy")):
            remove_shards(folder)
        else:
            warn([f"The finished shards are kept in '{folder}', and the same command goes on from them."])


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _refuse(given: dict[str, Any], remedy: str) -> None:
    if given:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} is an option of {remedy}.")


def focus(
    folder: options.Folder,
    out: options.OutFolder,
    aspect: options.Aspects = None,
    codebook: options.Codebook = None,
    strike: options.Strikes = None,
    exclude: options.Exclusions = None,
    like: options.Likes = None,
    unlike: options.Unlikes = None,
    cutoff: options.Cutoffs = None,
    description: options.Descriptions = None,
    side: options.Sides = None,
    add: Annotated[bool, Option("--add", help="Keep the present aspects beside these.")] = False,
    ranking: options.Rankings = None,
    device: options.Device = "auto",
    quiet: options.Quiet = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Ask about other aspects of the same texts.

    Without --aspect the aspects stay, so that the other options can refine them.
    """
    from foto import operations
    from foto.aspects.hierarchy import with_more
    from foto.storage.store import check_save, load_result
    from foto.storage.work import Work

    changes = _given(
        strike=strike, exclude=exclude, like=like, unlike=unlike, cutoff=cutoff, description=description, side=side
    )
    if not (aspect or codebook or ranking or changes):
        raise InputError("Say what to focus on with --aspect, or refine the aspects with an option such as --cutoff.")
    result = load_result(folder)
    stamp = result.stamp if options.same_folder(out, folder) else None
    named = options.parse_aspects(aspect, codebook)
    aspects = with_more(result.book, named) if add or not named else named
    aspects, rankings = options.refined(aspects, **changes), options.parse_rankings(ranking)
    check_save(Work.after_focus(result, aspects), out, overwrite)
    with working(device, quiet) as progress:
        proposed, notices = list[Aspect](), list[str]()
        if codebook == options.AUTO:
            proposed, notices = operations.propose(
                operations.focus(result, aspects) if named else result, None, progress
            )
        result = operations.focus(result, [*aspects, *proposed], rankings, progress)
        result = replace(result, notices=[*result.notices, *notices])
    _finish(result, out, overwrite, quiet, stamp)


def place(
    folder: options.Folder,
    file: options.Table,
    out: options.OutFolder,
    text: Annotated[list[str] | None, Option(metavar="COLUMN", help="The texts.  [default: as in the fit]")] = None,
    append: Annotated[bool, Option("--append", help="Keep the analysis's own texts too.")] = False,
    sheet: options.Sheet = None,
    kind: options.Format = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    vectors: options.Vectors = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
    quiet: options.Quiet = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Put new texts on the same map, without a refit, and say what they hold and what is new."""
    from foto import operations
    from foto.files import remember
    from foto.storage.store import check_save, load_result
    from foto.storage.work import Work
    from foto.table.corpus import read_corpus

    result = load_result(folder)
    stamp = result.stamp if options.same_folder(out, folder) else None
    if stamp and not append:
        raise InputError(f"That would replace the texts in '{folder}'. Choose another --out, or add --append.")
    check_save(Work.after_place(result), out, overwrite)
    remember(Path(file))
    with _workers(scheduler, out) as workers:
        corpus = read_corpus(file, Reading(text, sheet, kind, header, encoding), result.corpus.text_columns)
        with working(device, quiet) as progress:
            result = operations.place(result, corpus, append, options.read_vectors(vectors), progress, workers)
        _finish(result, out, overwrite, quiet, stamp, append)


def _finish(
    result: "Result", out: Path, overwrite: bool, quiet: bool, stamp: str | None = None, only_new: bool = False
) -> None:
    import shlex

    from foto.storage.store import save_result

    save_result(result, out, stamp, overwrite)
    if not quiet:
        from foto.views.summary import appended, overview

        show(
            (appended if only_new else overview)(result),
            "",
            f"Saved. To see the map: foto plot {shlex.quote(str(out))} --out map.html",
        )
    else:
        warn([*result.unread, *result.notices])
