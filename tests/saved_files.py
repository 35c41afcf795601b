"""A small table, and the forms that it can be saved in."""

import io
import zipfile

import pandas as pd
import xlsxwriter

LATE = [f"Hi, parcel {name} is very late" for name in ("one", "two", "three", "four", "five", "six", "seven", "eight")]


ROWS = [
    ["007", "Rückerstattung für die Gebühr, bitte"],
    ["8", 'sie sagte "schön"\nund ging'],
    ["9", "NA"],
    ["10", ""],
    ["11", "Die Lieferung kam spät; größer als gedacht"],
]
TABLE = pd.DataFrame(ROWS, columns=["id", "text"])


def as_csv(table=TABLE, **options):
    return table.to_csv(index=False, **options)


def workbook(**sheets):
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for r, cells in enumerate(rows):
                for c, cell in enumerate(cells):
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(r, c, cell)
    return content.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as opened:
        opened.writestr(name, content)
    return archive.getvalue()
