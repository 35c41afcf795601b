"""Fit, focus, place and search for a corpus in shards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foto.analysis.result import ROW_ARRAYS, Memo, Result
from foto.analysis.shards import Shard
from foto.aspects.definition import Aspect
from foto.fitting.focus.batch import Fitted
from foto.fitting.focus.ground import build_ground, lay_out
from foto.fitting.focus.large.answer import SCORING, answer, end_to_end, lessons
from foto.fitting.focus.large.novelty import strangers
from foto.fitting.focus.large.rare import Searcher
from foto.fitting.focus.large.sample import draw_sample
from foto.fitting.focus.large.stages import encoded, linked, open_batch
from foto.fitting.focus.learned import Learned
from foto.fitting.focus.meaning import encoded_phrases
from foto.fitting.focus.placing import Placer, score
from foto.fitting.focus.reopened import base_of, encoder_of, fitted_of, ground_of, own_texts
from foto.fitting.focus.scoring import search_scores
from foto.fitting.focus.setup import chosen_encoder, settings_to_save
from foto.fitting.focus.state import is_placed, to_state, without_wording
from foto.fitting.focus.topics import with_typical_rows
from foto.fitting.new_themes import in_words
from foto.fitting.settings import Settings, restore
from foto.progress import Progress, silent
from foto.table.corpus import Corpus
from foto.table.shards import ShardedTable
from foto.table.splitting import in_shards
from foto.vectors.sentences.encoder import Encoder
from foto.words.detection import telling_rows
from foto.workers.local import Workers


def fit(
    corpus: Corpus,
    aspects: Sequence[Aspect],
    settings: Settings,
    encoder_name: str | None,
    vectors: np.ndarray | None,
    progress: Progress,
    workers: Workers,
) -> Result:
    corpus = in_shards(corpus, workers, progress)
    telling = corpus.texts_at(np.array(telling_rows(len(corpus))), workers)
    tokenizer = settings.tokenizer(telling)
    encoder = chosen_encoder(encoder_name, vectors, settings, tokenizer, telling)
    saved = settings_to_save(settings, encoder, vectors is not None)
    shards = encoded(corpus, encoder if vectors is None else vectors, workers, progress)
    sample = draw_sample(shards, settings, workers, progress)
    settings.check_size(len(sample.rows) * any(map(tokenizer.has_word, sample.texts)), len(corpus))

    ground = build_ground(corpus, sample.distinct(len(corpus)), sample.texts, tokenizer, settings, progress)
    ground.tokens.remember_keys()
    base = lay_out(ground, settings, progress)
    fitted = Fitted(to_state(ground, base), tokenizer, ground.vocabulary, ground.features)
    searcher = Searcher(linked(shards, fitted, workers, progress), ground, fitted, settings.seed, workers, progress)
    return answer(searcher, base, aspects, encoder, saved, None)


def focus(result: Result, aspects: Sequence[Aspect], progress: Progress) -> Result:
    searcher = _searcher(result, progress)
    return answer(searcher, base_of(result, searcher.ground), aspects, encoder_of(result), result.settings, result)


def search(result: Result, query: Aspect) -> tuple[np.ndarray, np.ndarray]:
    searcher, encoder = _searcher(result, silent), encoder_of(result)
    ((learned, _),) = lessons(searcher, [query], encoder, result.settings["related_cosine"], {})
    shared = searcher.fitted, query, learned, list(encoded_phrases(encoder, query.keywords).values())
    scores, matches = zip(*searcher.workers.map(_search, searcher.shards, shared, SCORING, silent), strict=True)
    return np.concatenate(scores), np.concatenate(matches)


def place(
    result: Result, new: Corpus, append: bool, source: Encoder | np.ndarray, progress: Progress, workers: Workers
) -> Result:
    fitted, settings = fitted_of(result), restore(Settings, result.settings)
    new = in_shards(new, workers, progress, result.corpus.names_for(new) if append else None)
    shards = linked(encoded(new, source, workers, progress), fitted, workers, progress)
    first_row = len(result.corpus) if append else 0
    answers = end_to_end(workers.map(_place, shards, (Placer.of(result, fitted), first_row), SCORING, progress))
    sample = draw_sample(shards, settings, workers, progress)
    found = strangers(shards, sample, result.state, fitted, workers, progress)
    novelty = in_words(found, result, lambda rows: new.texts_at(rows, workers), first_row)

    state, sampled = without_wording(result.state), answers.pop("sampled")
    if not append:
        layers = with_typical_rows(result.layers, answers["positions"], sample.texts, sample.distinct(len(new)))
        placed = replace(result, corpus=new, layers=layers, scratch=())
    else:
        corpus, earlier = _in_shards(result, workers, progress)
        assert isinstance(corpus.stored, ShardedTable) and isinstance(new.stored, ShardedTable)
        corpus = replace(corpus, stored=corpus.stored.followed_by(new.stored), sources=corpus.sources + new.sources)
        shards = [*earlier, *(replace(shard, start=first_row + shard.start) for shard in shards)]
        answers = end_to_end([{name: getattr(result, name) for name in ROW_ARRAYS}, answers])
        placed = replace(result, corpus=corpus)
        if result.shards and not is_placed(result.state):
            state = {**result.state, "rows": np.r_[result.state["rows"], sampled]}
    return replace(
        placed,
        state=state,
        # Links to a sample that is gone are of no further use.
        shards=[replace(shard, links=None) for shard in shards] if is_placed(state) else shards,
        scratch=(*placed.scratch, *workers.scratch),
        novelty=novelty,
        memo=Memo(encoder=source) if isinstance(source, Encoder) else Memo(),
        **answers,
    )


def _in_shards(result: Result, workers: Workers, progress: Progress) -> tuple[Corpus, Sequence[Shard]]:
    if result.shards:
        return result.corpus, result.shards
    corpus = in_shards(result.corpus, workers, progress)
    return corpus, encoded(corpus, own_texts(result), workers, progress)


def _searcher(result: Result, progress: Progress) -> Searcher:
    """Texts that were only placed get a sample of their own, and are linked to that once."""
    if "searcher" not in result.memo:
        ground, workers = ground_of(result, progress), Workers()
        state = to_state(ground, base_of(result, ground)) if is_placed(result.state) else result.state
        fitted = Fitted(state, result.tokenizer, ground.vocabulary, ground.features)
        shards = linked(result.shards, fitted, workers, progress)
        result.memo["searcher"] = Searcher(shards, ground, fitted, result.settings["seed"], workers, silent)
    return replace(result.memo["searcher"], progress=progress)


def _place(shard: Shard, shared: tuple[Placer, int]) -> dict[str, np.ndarray]:
    placer, first_row = shared
    answers = placer.answers(batch := open_batch(shard, placer.fitted))
    answers["close_rows"][answers["close_rows"] >= 0] += first_row + shard.start
    return {**answers, "sampled": batch.distinct.spread(batch.fitted, -1)}


def _search(shard: Shard, shared: tuple[Fitted, Aspect, Learned, list[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    fitted, query, learned, phrases = shared
    (relevance,), (decided,) = score(batch := open_batch(shard, fitted), fitted, [query], [learned])
    return search_scores(batch.distinct, query, relevance, decided, phrases)
