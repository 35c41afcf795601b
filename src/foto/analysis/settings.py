"""The choices that every model has, checked before any long work."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from foto import limits
from foto.errors import InputError, require_whole
from foto.progress import Progress
from foto.table.corpus import Corpus
from foto.words.aside import Aside, OwnTexts, own_texts, studied_texts
from foto.words.detection import detect_language, telling_rows
from foto.words.language import checked_language
from foto.words.own_words import OwnWords, learn_own_words
from foto.words.restating import restating_words
from foto.words.tokens import Tokenizer
from foto.workers.local import Workers

FEWEST_TEXTS, FEWEST_SAMPLED = 5, 100
NONE = "none"
WHOLE_UP_TO, SAMPLE = 100_000, 50_000


@dataclass(frozen=True)
class Settings:
    topics: int | str = "auto"
    dims: int = 2
    seed: int = 0
    language: str | None = None
    pretokenized: bool = False
    max_terms: int | None = None
    """By default, the model's own choice."""
    fast: bool = False
    sample: int | None = None
    """The most texts that the map is fitted on. The others are placed."""
    whole_texts: bool = False
    """Whether quoted replies, signatures and recurring passages are read too."""
    keep_non_answers: bool = False
    ignore: tuple[str, ...] = ()
    """Words to keep out of topics, beside those that restate a group column. "none" keeps those in."""

    def __post_init__(self) -> None:
        if self.topics != "auto":
            require_whole("The number of topics, unless 'auto',", self.topics, 1, limits.TOPICS)
        require_whole("The number of dimensions", self.dims, 2, 3)
        require_whole("The seed", self.seed, 0, 2**32 - 1)
        if self.max_terms is not None:
            require_whole("The size of the vocabulary", self.max_terms, 10, 1_000_000)
        if self.sample is not None:
            least = FEWEST_SAMPLED if self.topics == "auto" else max(FEWEST_SAMPLED, int(self.topics))
            require_whole("The size of the sample", self.sample, least, limits.ROWS)
        if not all(isinstance(word, str) for word in self.ignore):
            raise InputError(f"The words to ignore must be strings, not {self.ignore!r}.")
        limits.check(len(self.ignore), limits.KEYWORDS, "words to ignore")
        object.__setattr__(self, "ignore", tuple(filter(None, map(str.strip, self.ignore))))
        if self.language is not None:
            object.__setattr__(self, "language", checked_language(self.language))

    def is_large(self, rows: int) -> bool:
        return rows > (self.sample or WHOLE_UP_TO)

    def sample_of(self, rows: int) -> int:
        return (self.sample or SAMPLE) if self.is_large(rows) else rows

    def read(self, corpus: Corpus, workers: Workers, progress: Progress) -> tuple[Tokenizer, OwnTexts]:
        """Learns how a corpus is to be read, and reads it so. Every model's fit begins here."""
        ignored = tuple(word for word in self.ignore if word != NONE)
        if self.pretokenized:
            return Tokenizer(None, ignored=ignored), OwnTexts(corpus)
        rules = OwnWords() if self.whole_texts else learn_own_words(studied_texts(corpus, workers))
        language = self.language or _language(corpus, rules, workers)
        rules = replace(rules, language=None if self.keep_non_answers else language)
        texts = own_texts(corpus, rules, workers, progress)
        _check_answers(texts)
        restating = (
            [] if NONE in self.ignore or not len(corpus) else restating_words(texts, Tokenizer(language), workers)
        )
        return Tokenizer(language, rules, tuple(dict.fromkeys([*ignored, *restating]))), texts

    def check_size(self, usable: int, total: int) -> None:
        if not usable:
            raise InputError(
                f"No usable text: all {total:,} rows are blank, or hold only stop words, numbers and punctuation."
                if total
                else "No usable text: the table has no rows."
            )
        if usable < FEWEST_TEXTS:
            raise InputError(f"Too few texts: {usable} usable, and the minimum is {FEWEST_TEXTS}.")
        if self.topics != "auto" and int(self.topics) > usable:
            raise InputError(
                f"Too few texts: {self.topics} topics need a minimum of {self.topics} usable texts, and there are "
                f"{usable}. Ask for at most {usable} topics, or for 'auto'."
            )

    def topics_within(self, distinct: int, notices: list[str]) -> int:
        """The number of topics asked for, or fewer where repeated texts leave too little to tell apart."""
        if int(self.topics) > distinct:
            notices.append(f"Made {distinct} of the {self.topics} topics asked for: no more texts are different.")
        return min(int(self.topics), distinct)


def _language(corpus: Corpus, rules: OwnWords, workers: Workers) -> str:
    """Of the answers: neither an English disclaimer nor "no comment" makes a corpus English."""
    texts = corpus.texts_at(np.array(telling_rows(len(corpus)), int), workers)
    own = Aside.of(texts, replace(rules, language="en")).own(texts, np.arange(len(texts)))
    return detect_language(own if any(map(str.strip, own)) else texts)


def _check_answers(texts: OwnTexts) -> None:
    """Names the cause where it is foto's reading that leaves too little."""
    if not (len(texts.aside.non_answers) or len(texts.aside.parts)):
        return
    left = len(list(islice(filter(str.strip, texts), FEWEST_TEXTS)))
    if left < FEWEST_TEXTS and (written := sum(bool(text.strip()) for text in texts.corpus.texts)) > left:
        lack = f"Too few texts: {left} usable, and the minimum is {FEWEST_TEXTS}" if left else "No usable text"
        raise InputError(
            f"{lack}. {written - left:,} of the rows hold only a non-answer such as 'N/A', or none of their writer's "
            "own words. To read them all the same, add --keep-non-answers or --whole-texts."
        )
