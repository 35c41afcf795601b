"""FocusMap's operations: fit, focus, search and place. They are the same for a table in memory and one in shards."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from typing import Any

import numpy as np

from foto.analysis.new_themes import describe_novelty
from foto.analysis.result import Result
from foto.analysis.settings import FEWEST_TEXTS, Settings
from foto.aspects.definition import Aspect
from foto.errors import InputError
from foto.focusmap.counting import count, end_to_end, on_the_same_map, overall_rows, score_rows
from foto.focusmap.encoding import Distinct
from foto.focusmap.explanation import closest_rows
from foto.focusmap.focus import focused
from foto.focusmap.learned import Learned
from foto.focusmap.learning import learn_aspects
from foto.focusmap.model import FocusMapModel
from foto.focusmap.novelty import find_outliers
from foto.focusmap.oversampling import Oversampler
from foto.focusmap.reader import Reader, checked_vectors, choose_reader, language_of
from foto.focusmap.reference import Reference
from foto.focusmap.sample import Sample, fit_sample
from foto.focusmap.sampling import Shards, draw_sample
from foto.focusmap.scoring import score
from foto.focusmap.shards import MemoryShard, Shard, encode_shards, link_shards, opened, stored
from foto.focusmap.topics import with_typical_rows
from foto.focusmap.transform import place_rows
from foto.geometry import along
from foto.progress import Progress, silent
from foto.sentiment.opinions import question_lean
from foto.table.corpus import Corpus
from foto.table.splitting import in_shards
from foto.words.aside import own_texts
from foto.words.detection import telling_rows
from foto.workers.local import Workers

Fitted = Result[FocusMapModel]
Chooser = Callable[[Shards, Sample, Reader], Sequence[Aspect]]
"""Gives the aspects once the texts are read."""


def fit(
    corpus: Corpus,
    aspects: Sequence[Aspect] | Chooser,
    settings: Settings,
    encoder_name: str | None,
    vectors: Any,
    progress: Progress,
    workers: Workers,
) -> Fitted:
    vectors = None if vectors is None else checked_vectors(vectors, len(corpus))
    if len(corpus) and (workers.remote or settings.is_large(len(corpus))):
        corpus = in_shards(corpus, workers, progress)
    else:
        corpus = corpus.loaded()
        settings.check_size(sum(bool(text.strip()) for text in corpus.texts), len(corpus))  # before any download
    tokenizer, texts = settings.read(corpus, workers, progress)
    telling = [] if tokenizer.language else texts.at(np.array(telling_rows(len(corpus)), int), workers)
    reader = choose_reader(encoder_name, vectors, settings, language_of(telling, settings, tokenizer), corpus.question)
    reader = reader.tutored(texts, workers, progress).ignoring(tokenizer.ignored)
    reader, notices = reader.with_languages_of(texts, vectors, workers, progress)
    shards = Shards(texts, encode_shards(texts, reader, reader.source(vectors), workers, progress), workers, progress)
    shards = _linked(shards, sample := fit_sample(shards, tokenizer, reader, settings))
    aspects = aspects(shards, sample, reader) if callable(aspects) else aspects
    result = focused(
        shards, sample, reader, settings, aspects, count(shards, sample, reader, settings.seed, aspects, None)
    )
    return replace(result, aside=texts.aside, notices=[*result.notices, *notices])


def focus(result: Fitted, aspects: Sequence[Aspect], ranking: Any, progress: Progress) -> Fitted:
    if ranking is not None:
        raise InputError("FocusMap takes no ranking. Give it example texts, or use FoTo.")
    result.settings.check_size(int(result.placed.sum()), len(result.corpus))
    result = result if result.fitted.reader.language else _read_again(result, progress)
    reader = result.fitted.reader
    with ThreadPoolExecutor(1) as beside:
        # Opening placed texts needs the encoder too, and two threads must not look for it.
        found = beside.submit(copy_context().run, lambda: reader.encoder)
        beside.submit(copy_context().run, _prepare_encoder, reader)
        if not result.fitted.sample:
            found.result()
        shards, sample = _reopened(result, progress)
        _prepare_map(sample, result.settings)
        found.result()
        counted = count(shards, sample, reader, result.settings.seed, aspects, result)
        return replace(focused(shards, sample, reader, result.settings, aspects, counted, result), aside=result.aside)


def recount(result: Fitted, aspects: Sequence[Aspect], ranking: Any, progress: Progress) -> Fitted:
    """As `focus`, but the map waits for that. After `place`, it cannot."""
    if result.fitted.outdated:
        return focus(result, aspects, ranking, progress)
    shards, sample = _reopened(result, progress)
    counted = count(shards, sample, result.fitted.reader, result.settings.seed, aspects, result)
    return on_the_same_map(result, sample, aspects, counted)


def choose(result: Fitted, chooser: Chooser, progress: Progress) -> None:
    result.settings.check_size(int(result.placed.sum()), len(result.corpus))
    result = result if result.fitted.reader.language else _read_again(result, progress)
    chooser(*_reopened(result, progress), result.fitted.reader)


def search(result: Fitted, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    """Each row's score, and whether it matches."""
    (shards, sample), reader = _reopened(result, silent), result.fitted.reader
    learned = learn_aspects([query], {}, Oversampler(shards, sample, result.settings.seed), reader)
    shared = sample.reference, query, learned, list(reader.phrases(query.keywords).values())
    found = end_to_end(shards.map(_search, shared, "Scoring the rows"))
    return found["scores"], found["matches"]


def _search(shard: Shard, shared: tuple[Reference, Aspect, list[Learned], list[np.ndarray]]) -> dict[str, np.ndarray]:
    """Among equally relevant texts, the closest wording comes first."""
    reference, query, learned, phrases = shared
    distinct, batch = shard.opened(reference)
    found, spread = score(batch, reference, [query], learned), distinct.spread
    wording = along(batch.encoded.vectors, np.array(phrases)).max(axis=0, initial=0) if phrases else 0
    scores = (found.relevance[0] + found.accepted[0] + wording) / 3
    return {"scores": spread(scores, 0), "matches": spread(found.matches[0], False)}


def place(
    result: Fitted, new: Corpus, append: bool, vectors: Any, progress: Progress, workers: Workers, novelty: bool
) -> Fitted:
    model, first_row = result.fitted, len(result.corpus) * append
    vectors = None if vectors is None else checked_vectors(vectors, len(new))
    if vectors is not None and (width := model.extra.vectors.shape[1]) != vectors.shape[1]:
        raise InputError(f"The new vectors have {vectors.shape[1]} dimensions, and the analysis's have {width}.")
    source = model.reader.source(vectors)
    on_disk = workers.remote or (append and result.corpus.is_sharded) or result.settings.is_large(first_row + len(new))
    names = result.corpus.names_for(new) if append else None
    new = in_shards(new, workers, progress, names) if on_disk else new.loaded()

    texts = own_texts(new, result.tokenizer.own_words, workers, progress)
    reader, notices = model.reader.with_languages_of(texts, vectors, workers, progress)
    model, result = model.replace(reader=reader), replace(result, notices=notices)
    parts = encode_shards(texts, model.reader, source, workers, progress)
    shards = Shards(texts, link_shards(parts, model.reference, workers, progress), workers, progress)
    rows = score_rows(shards, model.reference, reader, result.book, model.learned) | overall_rows(shards, reader)
    rows["positions"] = place_rows(shards, model, result.book, result.layers[0], rows)
    drawn, found = draw_sample(shards, result.settings)[0], None
    if novelty:
        outliers = find_outliers(shards, drawn, model)
        found = describe_novelty(outliers, result, lambda own: texts.at(own, workers), first_row)

    if append:
        rows["close_rows"][rows["close_rows"] >= 0] += first_row
        rows = end_to_end([result.row_arrays, rows])
        layers, model, shards = result.layers, _with_rows(model, shards), _after(result, shards)
    else:
        layers = with_typical_rows(result.layers, rows["positions"], shards.wording(drawn), drawn.within(len(new)))
        model = model.replace(sample=None)
    rows["close_rows"] = closest_rows(shards, rows["matches"], rows["close_rows"], first_row)
    model = model.replace(shards=stored(shards.parts), outdated=True)
    scratch = (*(result.scratch if append else ()), *workers.scratch)
    model = model if model.sample else model.without_links()
    rows |= {"corpus": shards.corpus, "aside": shards.texts.aside}
    return replace(result, layers=layers, fitted=model, novelty=found, scratch=scratch, **rows)


def prepare(result: Fitted) -> None:
    """Does now what the first question would wait for."""
    _prepare_encoder(result.fitted.reader)
    if result.placed.sum() >= FEWEST_TEXTS:
        sample = _reopened(result, silent)[1]
        _ = sample.learner(result.fitted.reader), sample.batch.index.gists
        _prepare_map(sample, result.settings)


def _prepare_encoder(reader: Reader) -> None:
    if reader.encoder:
        reader.encoder.prepare()


def _prepare_map(sample: Sample, settings: Settings) -> None:
    """What the map and the topics' names need, whatever the aspects."""
    import faiss  # noqa: F401

    subjects = sample.reference.subjects
    _ = sample.groups.phrases, sample.reference.affinities.pairs, subjects.natural
    if settings.topics == "auto":
        subjects.refined(subjects.natural)


def _reopened(result: Fitted, progress: Progress) -> tuple[Shards, Sample]:
    """Texts that were only placed get a sample of their own, and are linked to that once."""
    model = result.fitted
    shards = Shards(result.own_texts, opened(model.shards, result.own_texts), Workers(), progress)
    if model.sample:
        sample = model.sample.opened(model.reference, result.own_texts)
        return (shards if result.corpus.is_sharded else _linked(shards, sample)), sample
    if not model.resampled:
        if not result.placed.any():
            raise InputError("No usable text: all rows of this analysis are blank.")
        sample = fit_sample(shards, result.tokenizer, model.reader, result.settings, model.reference)
        model.resampled.append((_linked(shards, sample), sample))
    return replace(model.resampled[0][0], texts=result.own_texts, progress=progress), model.resampled[0][1]


def _read_again(result: Fitted, progress: Progress) -> Fitted:
    """An analysis of format 1 gets its passages. Its texts stay where they are on the map."""
    model, corpus, texts, workers = result.fitted, result.corpus, result.own_texts, Workers()
    language = language_of(corpus.texts, result.settings, result.tokenizer)
    reader, vectors = model.reader.replace(language=language, lean=question_lean(corpus.text_column)), None
    if reader.own_vectors:
        vectors = np.vstack(
            [(own := shard.distinct()).spread(own.encoded.vectors, 0) for shard in opened(model.shards, texts)]
        )
    shards = stored(encode_shards(texts, reader, reader.source(vectors), workers, progress))
    model = model.replace(reader=reader, shards=shards, sample=None, outdated=True)
    return replace(result, fitted=model, scratch=(*result.scratch, *workers.scratch))


def _linked(shards: Shards, sample: Sample) -> Shards:
    if shards.corpus.is_sharded:
        return replace(shards, parts=link_shards(shards.parts, sample.reference, shards.workers, shards.progress))
    return replace(shards, parts=[MemoryShard(0, shards.texts, sample.distinct, sample.batch)])


def _with_rows(model: FocusMapModel, added: Shards) -> FocusMapModel:
    """A sample goes on standing for a corpus that has grown. One that was all texts is drawn anew."""
    if not model.sample or model.sample.complete:
        return model.replace(sample=None)
    sampled = added.map(_sampled, model.reference.affinities.encoded.ids, "Counting the texts")
    return model.replace(sample=model.sample.replace(of_row=np.concatenate([model.sample.of_row, *sampled])))


def _sampled(shard: Shard, ids: np.ndarray) -> np.ndarray:
    distinct = shard.distinct()
    return distinct.spread(distinct.encoded.found_in(ids).astype(np.int32), -1)


def _after(result: Fitted, added: Shards) -> Shards:
    """The result's own shards, and then those."""
    texts, own = result.own_texts, result.fitted.shards
    if added.corpus.is_sharded and isinstance(own, Distinct):
        texts = replace(texts, corpus=in_shards(texts.corpus, added.workers, added.progress))
        own = stored(encode_shards(texts, result.fitted.reader, own, added.workers, added.progress))
    parts = [*opened(own, texts), *(shard.replace(start=len(texts) + shard.start) for shard in added.parts)]
    return replace(added, texts=texts.followed_by(added.texts), parts=parts)
