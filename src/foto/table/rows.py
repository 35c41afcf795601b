"""Builds the table from a file's rows, and accounts for every row that is not in it."""

from collections.abc import Sequence

import pandas as pd

from foto import limits
from foto.errors import InputError
from foto.table.header import HEADER_SEARCH, Row, distinct_names, filled, find_header, plain_name
from foto.table.labels import ATTRIBUTE
from foto.table.reading import Reading, as_names
from foto.table.surveys import extra_header_rows, names_and_questions
from foto.text import counted


def table_from_rows(rows: Sequence[Row], reading: Reading) -> pd.DataFrame:
    # A lone "" is how one column writes a blank text; a row of separators alone is no record.
    rows = [row for row in rows if len(row[1]) == 1 or any(map(str.strip, row[1]))]
    if not any(filled(cells) for _, cells in rows):
        raise InputError("it is empty.")
    limits.check_shape(len(rows) - 1, max(len(cells) for _, cells in rows[:HEADER_SEARCH]))
    start, has_names = find_header(rows, reading)
    line, header = rows[start]
    top = [cells for _, cells in rows[start : start + 3]]
    extra = extra_header_rows(top) if has_names else 0
    top = top[: 1 + extra]
    width, records, repeats = len(header), [], 0
    for number, cells in rows[start + has_names + extra :]:
        if len(cells) < width and not filled(cells):
            continue
        if len(cells) < width or (len(cells) > width and filled(cells[width:])):
            raise InputError(
                f"line {number} has {counted(len(cells), 'cell')}, but line {line} has {width}. "
                + "If it is a footer, delete it. " * (number == rows[-1][0] and len(cells) < width)
                + "A text that holds the separator or a line break must stand in quotation marks."
            )
        if has_names and width > 1 and cells in top:
            repeats += 1
        else:
            records.append(cells if len(cells) == width else cells[:width])
            reading.numbers.append(number)
    counts = {"row": start, "further header row": extra, "repeated header": repeats}
    if skipped := [counted(count, what) + " above it" * (what == "row") for what, count in counts.items() if count]:
        reading.notices.append(f"The table starts on line {line}; skipped {' and '.join(skipped)}.")
    given, questions = names_and_questions(top)
    # A column that is asked for by its question's wording gets that as its name.
    asked = set(map(plain_name, as_names(reading.text or reading.usual))) - set(map(plain_name, given))
    given = [own if plain_name(own) in asked else name for name, own in zip(given, questions, strict=True)]
    names = distinct_names(given if has_names else [""] * width if width > 1 else [reading.expected])
    table = pd.DataFrame(records, columns=names, dtype="str")
    # A separator at the end of each line, or a sheet's margin, is no column.
    unnamed = (name for name, cell in zip(names, given, strict=True) if width > 1 and not cell)
    table = table.drop(columns=[name for name in unnamed if not table[name].str.strip().any()])
    if labels := {name: {"question": own} for name, own in zip(names, questions, strict=True) if own}:
        table.attrs[ATTRIBUTE] = labels
    return table
