"""The models as scikit-learn estimators over raw texts."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from foto import devices, operations
from foto.analysis.result import Result
from foto.analysis.selection import weighted
from foto.analysis.settings import Settings
from foto.api.analysis import Analysis
from foto.aspects.definition import as_aspects, split_list
from foto.papers.recipe import Recipe
from foto.progress import Progress, silent
from foto.table.corpus import Corpus, as_corpus
from foto.workers.cluster import workers_for
from foto.workers.local import Workers


@dataclass(eq=False, repr=False)
class MapEstimator(TransformerMixin, BaseEstimator):
    """What all models share.

    Attributes
    ----------
    analysis_ : Analysis
        All results.
    embedding_ : array, texts by dimensions
        Positions; NaN for a text that cannot be placed.
    labels_ : array
        Each text's topic; -1 for a text that cannot be placed.
    components_ : array, topics by terms
        Word distributions.
    vocabulary_ : dict
        From each term to its column in `components_`.
    """

    aspects: Any = None
    _: KW_ONLY
    n_topics: int | str = Settings.topics
    n_components: int = Settings.dims
    text: str | Sequence[str] | None = None
    language: str | None = None
    pretokenized: bool = False
    whole_texts: bool = False
    keep_non_answers: bool = False
    ignore: str | Sequence[str] = ()
    max_terms: int | None = None
    weight: str | None = None
    device: str = "auto"
    random_state: Any = Settings.seed

    def _settings(self, fast: bool = False, sample: int | None = None) -> Settings:
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(check_random_state(seed).randint(2**31))
        reading = self.language, self.pretokenized, self.max_terms
        whole = bool(self.whole_texts), bool(self.keep_non_answers)
        ignored = tuple(split_list(self.ignore) if isinstance(self.ignore, str) else self.ignore or ())
        return Settings(self.n_topics, self.n_components, seed, *reading, fast, sample, *whole, ignored)

    def _corpus(self, X: Any) -> Corpus:
        corpus = as_corpus(X, self.text)
        if self.weight:
            operations.check_weights(corpus, self.weight)
        return corpus

    def _keep(self, result: Result) -> Self:
        self.analysis_ = Analysis(weighted(result, self.weight) if self.weight else result, self.device)
        self.embedding_ = result.positions.copy()
        self.labels_ = _labels(self.analysis_)
        self.components_ = result.word_distributions.copy()
        self.vocabulary_ = {label: i for i, label in enumerate(result.vocabulary.labels)}
        return self

    def _place(self, X: Any, vectors: Any) -> Analysis:
        check_is_fitted(self)
        result = self.analysis_._result
        corpus = as_corpus(X, self.text, result.corpus.text_columns)
        with devices.using(self.device):
            return Analysis(operations.place(result, corpus, False, vectors, silent, Workers(), novelty=False))

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> np.ndarray:
        return self.fit(X, y, **options).embedding_.copy()

    def transform(self, X: Any, *, vectors: Any = None) -> np.ndarray:
        """The positions of new texts on the fitted map."""
        return self._place(X, vectors)._result.positions

    def predict(self, X: Any, *, vectors: Any = None) -> np.ndarray:
        """The topics of new texts."""
        return _labels(self._place(X, vectors))

    def predict_proba(self, X: Any, *, vectors: Any = None) -> np.ndarray:
        """The topic proportions of new texts."""
        return self._place(X, vectors).topic_proportions().to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.analysis_._result.axes, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _labels(analysis: Analysis) -> np.ndarray:
    result = analysis._result
    return np.array([*(topic.id for topic in result.topics), -1])[result.topic_index]


@dataclass(eq=False, repr=False, kw_only=True)
class FocusMap(MapEstimator):
    """The default model: finds what an aspect means, and answers a new question without a refit.

    docs/library.md lists the parameters.
    """

    encoder: str | Path | None = None
    fast: bool = False
    sample_size: int | None = None

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        vectors: Any = None,
        client: Any = None,
        workdir: str | Path | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Fits on a list, series or data frame of texts, or on `foto.scan_parquet(...)`. `y` is ignored.

        `vectors` are your own, one for each text. `client` is a Dask client. A large corpus keeps its shards in
        `workdir`, from which a killed fit resumes; by default, in a temporary folder.
        """
        corpus, aspects = self._corpus(X), as_aspects(self.aspects)
        settings = self._settings(bool(self.fast), self.sample_size)
        encoder, workers = None if self.encoder is None else str(self.encoder), workers_for(client, workdir)
        with devices.using(self.device):
            return self._keep(operations.fit("focus", corpus, aspects, settings, encoder, vectors, progress, workers))


@dataclass(eq=False, repr=False, kw_only=True)
class PaperEstimator(MapEstimator):
    """FoTo, WTM and PLSV take the same parameters; docs/library.md lists them."""

    _model: ClassVar[str]

    word_vectors: str | Path | None = None
    epochs: int | None = None
    batch_size: int = Recipe.batch_size
    learning_rate: float = Recipe.learning_rate
    schedule: str = Recipe.schedule
    start: str = Recipe.start
    ranking_weight: float | None = None
    word_dropout: float | None = None

    def fit(self, X: Any, y: Any = None, *, ranking: Any = None, progress: Progress = silent) -> Self:
        """Fits on a list, series or data frame of texts. `y` is ignored.

        For FoTo, `ranking` maps an aspect's name to a score for each text (NaN where unknown), or to a column of X.
        """
        recipe = Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
        corpus, aspects = self._corpus(X), as_aspects(self.aspects)
        vectors = None if self.word_vectors is None else Path(self.word_vectors)
        with devices.using(self.device):
            return self._keep(
                operations.fit(
                    self._model, corpus, aspects, self._settings(), self._model, recipe, vectors, ranking, progress
                )
            )


class FoTo(PaperEstimator):
    """Targeted visual topic model: a ranking term draws each aspect's texts to it (Kumar and Le, "FoTo")."""

    _model = "foto"


class WTM(PaperEstimator):
    """Word embedding topic model (Kumar and Le, 2021). Aspects are placed as pseudo-documents."""

    _model = "wtm"


class PLSV(PaperEstimator):
    """The baseline of both papers (Iwata et al., 2008): WTM with free word distributions."""

    _model = "plsv"
