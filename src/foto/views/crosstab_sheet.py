"""A cross-table laid out as survey people read it in Excel: a banner, bases, column percentages and letters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foto.findings import wording
from foto.findings.crosstab import Crosstab
from foto.views.tabulation import crosstab_notes, row_name
from foto.views.workbook import write_text


def banner_sheet(cross: Crosstab, counts: bool = False) -> Callable[[Any, Any], None]:
    """With `counts`, the cells are the unweighted numbers of texts."""

    def fill(book: Any, sheet: Any) -> None:
        def style(**own: Any) -> Any:
            return book.add_format({"align": "right", "valign": "top", **own})

        head, left = style(bold=True, text_wrap=True, bg_color="#E8EDF2"), style(align="left")
        whole, share = style(num_format="#,##0"), style(num_format="0.0%")
        parts, result = [cross.total, *cross.banners], cross.total.result
        above = [[[""]] * len(cross.total.series), *cross.above]
        thin = np.concatenate([part.thin for part in parts]).tolist()
        row = 0

        def line(name: str, cells: Sequence[Any], look: Any, first: Any = left) -> None:
            nonlocal row
            write_text(sheet, row, 0, name, first)
            for column, cell in enumerate(cells, start=1):
                own = look[column - 1] if isinstance(look, list) else look
                if isinstance(cell, str):
                    write_text(sheet, row, column, cell, own)
                else:
                    sheet.write_number(row, column, cell, own)
            row += 1

        sheet.set_column(0, 0, 34)
        sheet.set_column(1, len(thin), 13)
        sheet.freeze_panes(5, 2)
        sheet.hide_gridlines(2)
        bold = style(bold=True, align="left")
        line("Texts that mention each" if counts else "Share of answers that mention each", [], None, bold)
        line(f"Base: {wording.base(result)}", [], None)
        units = [
            part.grouping.unit * (not g and part is not cross.total) for part in parts for g in range(len(part.texts))
        ]
        line("", units, style(bold=True, align="left", bg_color="#E8EDF2"), head)
        line("", [label for part in parts for label in part.grouping.labels], head, head)
        letters = ["", *(letter for own in cross.letters for letter in own)]
        line("", [letter + "*" * low for letter, low in zip(letters, thin, strict=True)], head, head)
        bases = {"Base (answers)": "texts", "Weighted base": "weight", "Effective base": "effective"}
        for name, field in list(bases.items())[: 3 if result.weight or result.corpus.questions else 1]:
            line(name, np.concatenate([getattr(part, field) for part in parts]).tolist(), whole)
        faint, marked = style(num_format="0.0%", font_color="#888888"), style(num_format="0.0%", bg_color="#DDEFD9")
        letter, plain = style(font_color="#2E7031", bold=True, text_wrap=True), style(align="left", indent=1)
        for s, own in enumerate(cross.total.series):
            cells = np.concatenate([(part.matches if counts else part.share)[s] for part in parts]).tolist()
            marks = [mark for part in above for mark in part[s]]
            looks = [
                marked if mark.isupper() else faint if low else share for mark, low in zip(marks, thin, strict=True)
            ]
            line(
                row_name(cross.total, s).strip(),
                cells,
                whole if counts else looks,
                bold if own.side == "all" else plain,
            )
            if any(marks) and not counts:
                line("", marks, letter)
        for note in [] if counts else ["", *crosstab_notes(cross)]:
            line(note, [], None)

    return fill
