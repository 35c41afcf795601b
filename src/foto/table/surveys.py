"""The further header rows that survey tools put under the columns' names."""

import re
from collections.abc import Sequence

Cells = Sequence[str]

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:.*\}""", re.DOTALL)
_QUALTRICS_FIELDS = {"responseid", "responseset", "startdate", "enddate", "recordeddate", "ipaddress"}
_ANSWER_TYPE = re.compile(r"(Open-Ended )?Response|Other \(please specify\)")


def extra_header_rows(rows: Sequence[Cells]) -> int:
    """How many of the rows after the first still belong to the header."""
    if len(rows) < 2 or len(rows[0]) != len(rows[1]) or rows[0] == rows[1]:
        return 0
    if ids := [i for i, cells in enumerate(rows[1:3], start=1) if _are_import_ids(cells)]:
        return ids[-1]
    return int(_are_parts(rows[0], rows[1]) or _are_wordings(rows[0], rows[1]))


def names_and_questions(header: Sequence[Cells]) -> tuple[list[str], list[str]]:
    """For each column. A question is empty where the header has no more than the name."""
    names = [name.strip() for name in header[0]]
    if len(header) < 2 or _are_import_ids(header[1]):
        return names, [""] * len(names)
    if not _are_parts(names, header[1]):
        return names, [cell.strip() for cell in header[1]]
    # SurveyMonkey names a question only above the first of its columns.
    question, questions = "", []
    for name, part in zip(names, map(str.strip, header[1]), strict=True):
        question = name or question
        questions.append(f"{question} - {part}" if part and not (name and part.endswith("Response")) else "")
    return [name or own for name, own in zip(names, questions, strict=True)], questions


def _are_import_ids(cells: Cells) -> bool:
    return any(_IMPORT_ID.fullmatch(cell.strip()) for cell in cells)


def _are_parts(names: Cells, cells: Cells) -> bool:
    """SurveyMonkey's second row: nothing under the respondent's id, and a type or a choice under each question."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    types = [cell for cell in filled if _ANSWER_TYPE.fullmatch(cell)]
    if not filled or len(types) == len(filled) or cells[0].strip():
        return bool(filled) and len(types) == len(filled)
    has_choices = any(cell.strip() and not name.strip() for name, cell in zip(names, cells, strict=True))
    return types not in ([], ["Response"]) or (has_choices and (bool(types) or _letters(names[0]) == "respondentid"))


def _are_wordings(names: Cells, cells: Cells) -> bool:
    """Qualtrics's second row: the questions, and its own fields' names again, or in older exports under V1, V2."""
    same = [(name, cell) for name, cell in zip(names, cells, strict=True) if _letters(name) == _letters(cell) != ""]
    renamed = [cell for name, cell in zip(names, cells, strict=True) if re.fullmatch(r"V\d+", name.strip())]
    # A ticked box holds its column's name too, but not with spaces put in, as in StartDate and Start Date.
    spaced = sum(len(name.split()) < len(cell.split()) for name, cell in same)
    return spaced >= 2 or not _QUALTRICS_FIELDS.isdisjoint(map(_letters, [*(cell for _, cell in same), *renamed]))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
