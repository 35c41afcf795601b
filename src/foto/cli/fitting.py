"""Commands that make an analysis: fit, focus and place."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from foto.cli import options
from foto.cli.terminal import progress_display, show
from foto.errors import InputError
from foto.model.paper.recipe import Recipe

if TYPE_CHECKING:
    from foto.analysis.result import Result


def fit(
    file: options.Table,
    out: options.OutFolder,
    text: options.TextColumn = None,
    aspect: options.Aspects = None,
    strike: options.Strikes = None,
    ranking: options.Rankings = None,
    model: Annotated[Literal["foto", "wtm", "plsv"], Option(help="The model.")] = "foto",
    topics: Annotated[str, Option(metavar="N|auto", help="The number of topics.")] = "auto",
    dims: Annotated[int, Option(metavar="2|3", help="Dimensions of the map.")] = 2,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same result.")] = 0,
    language: Annotated[str | None, Option(metavar="CODE", help="Such as en or de.  [default: detected]")] = None,
    pretokenized: Annotated[bool, Option("--pretokenized", help="Split on white space; change no word.")] = False,
    max_terms: Annotated[int, Option(metavar="N", help="Most words and phrases to keep, besides keywords.")] = 5000,
    word_vectors: Annotated[
        Path | None, Option(metavar="FILE", help="A word2vec or GloVe file.  [default: train on the texts]")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Passes over the texts.  [default: by size]")] = None,
    batch_size: Annotated[int, Option(metavar="N", help="Texts in a training step.")] = Recipe.batch_size,
    learning_rate: Annotated[float, Option(metavar="RATE", help="Adam's highest rate.")] = Recipe.learning_rate,
    schedule: Annotated[str, Option(metavar="cosine|constant", help="The papers use constant.")] = Recipe.schedule,
    start: Annotated[str, Option(metavar="clusters|random", help="The papers use random.")] = Recipe.start,
    ranking_weight: Annotated[
        float | None, Option(metavar="W", help="FoTo: 1 is the authors' weight.  [default: by aspect]")
    ] = None,
    word_dropout: Annotated[
        float | None,
        Option(metavar="SHARE", help="Words hidden from the encoder; the papers use 0.  [default: by size]"),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Map a table of texts, focused on the aspects that you name."""
    from foto.analysis.folder import check_target
    from foto.fitting import paper
    from foto.fitting.settings import Settings
    from foto.table.corpus import read_corpus

    settings = Settings(int(topics) if topics.isdecimal() else topics, dims, seed, language, pretokenized, max_terms)
    recipe = Recipe(epochs, batch_size, learning_rate, schedule, start, ranking_weight, word_dropout)
    aspects, rankings = options.with_strikes(options.parse_aspects(aspect), strike), options.parse_rankings(ranking)
    check_target(out)
    corpus = read_corpus(file, text)
    with progress_display(quiet) as progress:
        result = paper.fit(corpus, aspects, model, settings, recipe, word_vectors, rankings, progress)
    _finish(result, out, quiet)


def focus(
    folder: options.Folder,
    out: options.OutFolder,
    aspect: options.Aspects = None,
    strike: options.Strikes = None,
    ranking: options.Rankings = None,
    quiet: options.Quiet = False,
) -> None:
    """Ask about other aspects of the same texts.

    Without --aspect the aspects stay, so that --strike or --ranking can refine them.
    """
    from foto.analysis.folder import check_target
    from foto.analysis.store import load_result
    from foto.fitting import pipeline

    if not (aspect or strike or ranking):
        raise InputError("Say what to focus on, with --aspect, --strike or --ranking.")
    check_target(out)
    result = load_result(folder)
    aspects = options.parse_aspects(aspect) or [found.definition for found in result.aspects]
    aspects, rankings = options.with_strikes(aspects, strike), options.parse_rankings(ranking)
    with progress_display(quiet) as progress:
        result = pipeline(result.model).focus(result, aspects, rankings, progress)
    _finish(result, out, quiet)


def place(
    folder: options.Folder,
    file: options.Table,
    out: options.OutFolder,
    text: Annotated[str | None, Option(metavar="COLUMN", help="The column of texts.  [default: as in the fit]")] = None,
    append: Annotated[bool, Option("--append", help="Keep the analysis's own texts too.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Put new texts on the same map, without a refit."""
    from foto.analysis.folder import check_target
    from foto.api.analysis import load
    from foto.table.corpus import read_corpus

    check_target(out)
    analysis = load(folder)
    if not append and out.exists() and out.samefile(folder):
        raise InputError(f"That would replace the texts in '{folder}'. Choose another --out, or add --append.")
    corpus = read_corpus(file, text, usual=analysis._result.corpus.text_column)
    with progress_display(quiet) as progress:
        analysis = analysis.place(corpus, append=append, progress=progress)
    _finish(analysis._result, out, quiet)


def _finish(result: "Result", out: Path, quiet: bool) -> None:
    import shlex

    from foto.analysis.store import save_result
    from foto.views.summary import overview

    save_result(result, out)
    if not quiet:
        show(overview(result), "", f"Saved. To see the map: foto plot {shlex.quote(str(out))} --out map.png")
