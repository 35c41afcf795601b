"""Finds the header among a file's first rows, and builds the table below it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from foto import limits
from foto.errors import InputError
from foto.table.reading import Reading
from foto.text import counted, one_line

Row = tuple[int, list[str]]
"""A record's first line in the file, and its cells."""

HEADER_SEARCH = 30
_VALUE = re.compile(r"[-+$€£]?\d[\d.,:/ TZ+%-]*")
_TEXT_NAME = re.compile(
    r"(?i)(.{0,12}[ _])?(text|comment|review|message|feedback|answer|response|title|tweet|post|sentence|description"
    r"|body|content|question|headline)s?"
)
# SurveyMonkey's second header row, and Qualtrics's third.
_SURVEY_CELL = re.compile(r'(Open-Ended )?Response|Other \(please specify\)|\{"ImportId":.*\}')


def plain_name(name: object) -> str:
    return " ".join(str(name).casefold().split())


def named_header(rows: Sequence[Row], text: str) -> int | None:
    """The first row that names the text column, if all above it are titles: rows with fewer cells filled."""
    widest = 0
    for i, (_, cells) in enumerate(rows[:HEADER_SEARCH]):
        if plain_name(text) in map(plain_name, cells):
            return i if widest < _filled(cells) or (_filled(cells) > 1 and _is_preamble(rows, i)) else None
        widest = max(widest, _filled(cells))
    return None


def table_from_rows(rows: Sequence[Row], reading: Reading) -> pd.DataFrame:
    # A lone "" is how one column writes a blank text; a row of separators alone is no record.
    rows = [row for row in rows if len(row[1]) == 1 or any(map(str.strip, row[1]))]
    if not any(_filled(cells) for _, cells in rows):
        raise InputError("it is empty.")
    limits.check_shape(len(rows) - 1, max(len(cells) for _, cells in rows[:HEADER_SEARCH]))
    start, has_names = _find_header(rows, reading)
    line, header = rows[start]
    extra = _extra_header_rows(rows[start:]) if has_names else 0
    if start or extra:
        skipped = (
            f"{counted(start, 'row')} above it" * bool(start),
            f"{counted(extra, 'further header row')}" * bool(extra),
        )
        reading.notices.append(f"The table starts on line {line}; skipped {' and '.join(filter(None, skipped))}.")
    width, records, repeats = len(header), [], 0
    for number, cells in rows[start + has_names + extra :]:
        if len(cells) < width and not _filled(cells):
            continue
        if len(cells) < width or (len(cells) > width and _filled(cells[width:])):
            raise InputError(
                f"line {number} has {counted(len(cells), 'cell')}, but line {line} has {width}. "
                "A text that holds the separator or a line break must stand in quotation marks."
            )
        if has_names and width > 1 and cells == header:
            repeats += 1
        else:
            records.append(cells if len(cells) == width else cells[:width])
    if repeats:
        reading.notices.append(f"Skipped {counted(repeats, 'repeat')} of the header.")
    names = distinct_names(header if has_names else [""] * width if width > 1 else [reading.expected])
    table = pd.DataFrame(records, columns=names, dtype="str")
    # A separator at the end of each line, or a sheet's margin, is no column.
    unnamed = (name for name, cell in zip(names, header, strict=True) if width > 1 and not cell.strip())
    return table.drop(columns=[name for name in unnamed if not table[name].str.strip().any()])


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_preamble(rows: Sequence[Row], header: int) -> bool:
    """Whether the rows above are details such as "Exported:,today", set off by their colons or an empty line."""
    set_off = rows[header][0] > rows[header - 1][0] + 1 and not any("\n" in cell for cell in rows[header - 1][1])
    labelled = all(_filled(cells) == 1 or cells[0].strip().endswith(":") for _, cells in rows[:header])
    return labelled or (set_off and _reads_as_names(rows, header))


def _reads_as_names(rows: Sequence[Row], i: int) -> bool:
    """A column of numbers or dates has a name that is neither. A year over answers is a name all the same."""
    below = [cells for _, cells in rows[i + 1 : i + HEADER_SEARCH] if len(cells) >= len(rows[i][1])]
    numeric = [
        bool(_VALUE.fullmatch(cell.strip()))
        for column, cell in enumerate(rows[i][1])
        if cell.strip() and sum(bool(_VALUE.fullmatch(cells[column].strip())) for cells in below) > 0.8 * len(below)
    ]
    return not (numeric and all(numeric))


def _find_header(rows: Sequence[Row], reading: Reading) -> tuple[int, bool]:
    """The table's first row, and whether that holds the names."""
    if reading.header is False:
        return 0, False
    if (named := named_header(rows, reading.expected)) is not None:
        return named, True
    head = [cells for _, cells in rows[:HEADER_SEARCH]]
    usual = Counter(map(_filled, head)).most_common(1)[0][0]
    # A header fills about as many cells as a record. One less allows for an unnamed index.
    start = next(i for i, cells in enumerate(head) if _filled(cells) >= max(usual - 1, min(usual, 2)))
    later = [
        i for i in range(start + 1, len(head) - 1) if _filled(head[i]) >= max(usual, 2) and _reads_as_names(rows, i)
    ]
    if later and _has_values(head[later[0] + 1]) and not _has_values(head[later[0]]):
        above_are_thinner = all(_filled(cells) < _filled(head[later[0]]) for cells in head[: later[0]])
        start = later[0] if above_are_thinner or _is_preamble(rows, later[0]) else start
    if reading.header or reading.text:
        return start, True
    if len(head[start]) > 1:
        if not _reads_as_names(rows, start):
            reading.notices.append(
                f"Line {rows[start][0]} reads as a record, not as names, so the columns are numbered."
            )
        return start, _reads_as_names(rows, start)
    first, lengths = head[start][0].strip(), sorted(len(" ".join(cells).split()) for cells in head)
    if not (_TEXT_NAME.fullmatch(first) or (len(first.split()) == 1 and lengths[len(lengths) // 2] >= 4)):
        raise InputError(
            f"its first line is '{one_line(first, 80)}'. If that is the column's name, add --header. "
            "If it is a text, add --no-header."
        )
    return start, True


def _has_values(cells: Sequence[str]) -> bool:
    return any(_VALUE.fullmatch(cell.strip()) for cell in cells)


def _extra_header_rows(rows: Sequence[Row]) -> int:
    """Survey tools put the questions' wording and their own ids under the names."""
    names, count = [re.sub(r"\W", "", plain_name(name)) for name in rows[0][1]], 0
    for i, (_, cells) in enumerate(rows[1:3], start=1):
        marks = [cell for cell in cells if _SURVEY_CELL.fullmatch(cell.strip())]
        ids = any(cell.startswith("{") for cell in marks)
        kinds = i == 1 and marks and (len(marks) == _filled(cells) or not cells[0].strip())
        echoes = sum(
            bool(name) and re.sub(r"\W", "", plain_name(cell)) == name for name, cell in zip(names, cells, strict=False)
        )
        if ids or kinds or (i == 1 and echoes >= 2):
            count = i
    return count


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
