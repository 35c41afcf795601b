"""Finds the header among a file's first rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from foto.errors import InputError
from foto.table.reading import Reading
from foto.table.surveys import extra_header_rows
from foto.text import one_line

Row = tuple[int, list[str]]
"""A record's first line in the file, and its cells."""

HEADER_SEARCH = 30
_TEXT_NAME = re.compile(
    r"(?i)\s*(.{0,12}[ _])?(text|comment|review|message|feedback|answer|response|title|tweet|post|sentence|description"
    r"|body|content|question|headline)s?\s*"
)
_IDENTIFIER = re.compile(r"[A-Za-z]+([_.]\w+|\d+)")


def is_text_name(name: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(name))


def plain_name(name: object) -> str:
    return " ".join(str(name).casefold().split())


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def named_header(rows: Sequence[Row], text: str) -> int | None:
    return _row_naming(rows, lambda cell: plain_name(cell) == plain_name(text))


def _row_naming(rows: Sequence[Row], is_name: Callable[[str], object]) -> int | None:
    """The first row with such a name, if that is no record's value and all rows above it are titles or details."""
    for i, (_, cells) in enumerate(rows[:HEADER_SEARCH]):
        if (column := next((c for c, cell in enumerate(cells) if is_name(cell)), None)) is None:
            continue
        above, below = [earlier for _, earlier in rows[:i]], _below(rows, i, column)
        if not above:
            return 0
        if cells[column].strip() in below or _reads_as_record(rows, i):
            return None
        titles = all(filled(own) < filled(cells) for own in above)
        labelled = all(filled(own) == 1 or own[0].strip().endswith(":") for own in above)
        heads_texts = _are_texts(below) and not any(_TEXT_NAME.fullmatch(cell) for own in above for cell in own[1:])
        return i if titles or (filled(cells) > 1 and (labelled or heads_texts)) or _is_set_off(rows, i) else None
    return None


def _below(rows: Sequence[Row], i: int, column: int) -> list[str]:
    later = (cells for _, cells in rows[i + 1 : i + HEADER_SEARCH] if len(cells) > column and cells != rows[i][1])
    return [cells[column].strip() for cells in later if cells[column].strip()]


def _are_texts(cells: Sequence[str]) -> bool:
    return sum(len(cell.split()) for cell in cells) > 2.5 * len(cells)


def _is_set_off(rows: Sequence[Row], i: int) -> bool:
    """By an empty line above it, where the records below have none between them."""

    def gap(j: int) -> bool:
        return rows[j][0] > rows[j - 1][0] + 1 + sum(cell.count("\n") for cell in rows[j - 1][1])

    return 0 < i < len(rows) - 1 and gap(i) and not any(map(gap, range(i + 1, min(i + 6, len(rows)))))


def _reads_as_record(rows: Sequence[Row], i: int) -> bool | None:
    """By its cells in the regular columns: of numbers, dates, ids, or a few values. None where there is no such one."""
    fits = []
    for column, cell in enumerate(cell.strip() for cell in rows[i][1]):
        below = _below(rows, i, column)
        shapes = Counter(map(_shape, below))
        if cell and below and "0" in (usual := shapes.most_common(1)[0])[0] and usual[1] > 0.8 * len(below):
            fits.append(_shape(cell) == usual[0])
        elif cell and cell in below:
            fits.append(True)
    return all(fits) if fits else None


def _shape(cell: str) -> str:
    return re.sub(r"[-+]?\d[\d.,]*", "0", cell)


def find_header(rows: Sequence[Row], reading: Reading) -> tuple[int, bool]:
    """The table's first row, and whether that holds the names."""
    if reading.header is False:
        return 0, False
    named = named_header(rows, reading.expected)
    if (survey := _survey_header(rows[: HEADER_SEARCH if named is None else named + 3])) is not None:
        return survey, True
    if named is not None:
        return named, True
    start = _first_full_row(rows)
    line, cells = rows[start]
    if reading.header or reading.text or any(map(_TEXT_NAME.fullmatch, cells)):
        return start, True
    is_record = len(cells) > 1 and _reads_as_record(rows, start)
    if is_record:
        reading.notices.append(f"Line {line} reads as a record, not as names, so the columns are numbered.")
    sentence = any(len(cell.split()) > 4 and cell.strip().endswith((".", "!")) for cell in cells)
    if (is_record is None and sentence) or (len(cells) == 1 and not _IDENTIFIER.fullmatch(cells[0].strip())):
        raise InputError(
            f"line {line} is '{one_line(', '.join(cells), 80)}'. If that is the header, add --header. "
            "If it is a text, add --no-header."
        )
    return start, not is_record


def _survey_header(rows: Sequence[Row]) -> int | None:
    """A survey tool's header can be emptier than its records, so it is known by the rows under it."""
    head = [cells for _, cells in rows]
    for i, cells in enumerate(head):
        if filled(cells) > 1:
            return i if extra_header_rows(head[i : i + 3]) else None
    return None


def _first_full_row(rows: Sequence[Row]) -> int:
    head = [cells for _, cells in rows[:HEADER_SEARCH]]
    usual = Counter(map(filled, head)).most_common(1)[0][0]
    if all(len(cells) == 1 for cells in head):
        return next((i for i in (1, 2) if _is_set_off(rows, i)), 0)
    # A header fills about as many cells as a record. One less allows for an unnamed index.
    start = next(i for i, cells in enumerate(head) if filled(cells) >= max(usual - 1, min(usual, 2)))
    if start and filled(head[start - 1]) > 1 and _reads_as_record(rows, start):
        return start - 1
    # Details such as "Exported by,Ann" can be as full as the header. Right below that, the records begin.
    later = range(start + 1, min(start + 10, len(head) - 1))
    for i in (i for i in later if filled(head[i]) >= max(usual, 2) and not _reads_as_record(rows, i)):
        names_texts = any(
            _TEXT_NAME.fullmatch(cell) and _are_texts(_below(rows, i, c)) for c, cell in enumerate(head[i])
        )
        thinner = all(filled(cells) < filled(head[i]) for cells in head[:i]) and _reads_as_record(rows, i) is False
        unnamed = not any(_TEXT_NAME.fullmatch(cell) for cells in head[start:i] for cell in cells[1:])
        apart = _is_set_off(rows, i) and _reads_as_record(rows, i) is False
        if unnamed and (names_texts or thinner or apart):
            return i
    return start


def distinct_names(names: Iterable[object]) -> list[str]:
    """Column names as text, with unnamed and repeated ones numbered."""
    typed = [str(name).strip() for name in names]
    reserved, result, uses = set(typed), dict[str, None](), Counter[str]()
    for position, name in enumerate(typed, start=1):
        candidate = stem = name or f"column_{position}"
        while candidate in result or (candidate != name and candidate in reserved):
            uses[stem] += 1
            candidate = f"{stem}_{uses[stem] + 1}"
        result[candidate] = None
    return list(result)
