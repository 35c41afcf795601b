"""The choices that every model has, checked before any long work."""

from collections.abc import Sequence
from dataclasses import dataclass

from foto import limits
from foto.errors import InputError, require_whole
from foto.words.detection import detect_language
from foto.words.language import checked_language
from foto.words.tokens import Tokenizer

FEWEST_TEXTS, FEWEST_SAMPLED = 5, 100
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
        if self.language is not None:
            object.__setattr__(self, "language", checked_language(self.language))

    def is_large(self, rows: int) -> bool:
        return rows > (self.sample or WHOLE_UP_TO)

    def sample_of(self, rows: int) -> int:
        return (self.sample or SAMPLE) if self.is_large(rows) else rows

    def tokenizer(self, texts: Sequence[str]) -> Tokenizer:
        return Tokenizer(None if self.pretokenized else self.language or detect_language(texts))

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
