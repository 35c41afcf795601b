"""A code book as a table: a row for each aspect, and further rows under its name for its examples."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from foto.aspects.definition import CUTOFF, FINDINGS, OF_PARENT, SENTIMENTS, Aspect
from foto.errors import InputError, quoted
from foto.table.header import plain_name
from foto.table.read import read_table

SHEETS = ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"
LISTS = "keywords", "exclude", "strike"
EXAMPLES = "like", "unlike", "model_like", "model_unlike"
LEVELS = (
    *("aspect", "name", "sub-? ?(code|theme|topic|category)", "(code )?label|code name", "code"),
    *("theme", "topic", "category", "net", "group"),
)
"""What people call a code, from the narrowest word up. Where a sheet has two, the wider one is the parent."""
HEADINGS = {
    "parent": r"parent( (name|code|theme|topic|category|aspect))?|main (code|theme|topic|category)",
    "keywords": r"key ?words?|(search )?terms|words|synonyms",
    "description": r"description|definition|meaning",
    "cutoff": "cut-?off",
    **{field: field.replace("_", " ") for field in ("side", "exclude", "strike", "sentiment", *EXAMPLES)},
}
COUNTED = {*FINDINGS, *SENTIMENTS, "x", "y", "z", "extension", "not_found", "matches", "texts", "share", "unsure"}
"""The columns of an exported table of aspects that are results."""
Row = dict[str, str]
_GUARDED = re.compile(r"^'(?=\s*[=+\-@])")


def read_sheet(path: Path) -> list[Aspect]:
    table = read_table(path, header=True).astype("str").fillna("")
    table = table.map(lambda cell: _GUARDED.sub("", cell).strip())
    table = table.loc[:, (table != "").any() | table.columns.map(plain_name).isin(["name", "aspect"])]
    table = _with_one_column_of_keywords(table)
    roles = _roles({name: table[name].tolist() for name in table})
    rows: list[Row] = [
        {roles.get(name, f":{name}"): cell for name, cell in row.items() if cell} for row in table.to_dict("records")
    ]
    if (order := [roles.get(name) for name in table]).count("parent") and order.index("parent") < order.index("name"):
        rows = list(_from_outline([row for row in rows if row]))
    spelt = {row[field].casefold(): row[field] for field in ("parent", "name") for row in rows[::-1] if field in row}
    rows = [row | {"parent": spelt[row["parent"].casefold()]} if "parent" in row else row for row in rows]
    by_code = defaultdict[tuple[str, str], list[Row]](list)
    parent_of: dict[str, str] = {}
    for row in filter(None, rows):
        if not (name := row.get("name")):
            raise InputError(f"a row has no name: {quoted(row.values())}.")
        parent_of[name] = row.get("parent", parent_of.get(name, ""))
        by_code[name, parent_of[name]].append(row)
    parents, uses = {parent for _, parent in by_code}, Counter(name for name, _ in by_code)
    return [
        # "Other" may stand under every parent, and "Price" under "Price".
        _aspect(f"{parent}: {name}" if parent and (uses[name] > 1 or name == parent) else name, parent, own, parents)
        for (name, parent), own in by_code.items()
    ]


def _with_one_column_of_keywords(table: pd.DataFrame) -> pd.DataFrame:
    """From "Keyword 1", "Keyword 2" and so on."""
    numbered = [name for name in table if re.fullmatch(rf"(?:{HEADINGS['keywords']})[ _.]*\d*", plain_name(name))]
    if not any(name[-1].isdecimal() for name in numbered):
        return table
    return table.drop(columns=numbered).assign(
        keywords=[", ".join(filter(None, own)) for own in table[numbered].values]
    )


def _roles(columns: Mapping[str, list[str]]) -> dict[str, str]:
    """By column, the field that it holds."""

    def headed(pattern: str) -> list[str]:
        return [name for name in columns if re.fullmatch(pattern, plain_name(name).replace("_", " "))]

    roles = {names[0]: field for field, pattern in HEADINGS.items() if (names := headed(pattern))}
    levels = [name for pattern in LEVELS for name in headed(pattern)]
    # A code frame numbers its codes in one column, and words them in the next.
    levels = [name for name in levels if any(re.search(r"[^\W\d]{2}|[^\x00-\u2e7f]", cell) for cell in columns[name])]
    if not levels and "description" in roles.values() and headed("code"):
        return {name: "name" if field == "description" else field for name, field in roles.items()}
    if not levels:
        raise InputError(f"it needs a column 'name', and has {quoted(columns) or 'none'}.")
    wider = [name for name in levels[1:] if plain_name(name) != "code" or plain_name(levels[0]).startswith("sub")]
    return roles | {levels[0]: "name"} | ({wider[0]: "parent"} if wider and "parent" not in roles.values() else {})


def _from_outline(rows: Sequence[Row]) -> Iterator[Row]:
    """With the parent on the left, people write it once for all rows below, in a merged cell or a row of its own."""
    named = Counter(row["parent"] for row in rows if "parent" in row and "name" in row)
    once, parent = max(named.values(), default=1) == 1, ""
    for row in rows:
        parent = row.get("parent", parent if once else "")
        yield row | {"parent": parent} if "name" in row else row | {"name": row.get("parent", ""), "parent": ""}


def _aspect(name: str, parent: str, rows: Sequence[Row], parents: set[str]) -> Aspect:
    def cells(field: str) -> list[str]:
        return list(dict.fromkeys(row[field] for row in rows if field in row))

    lists = {field: [word for cell in cells(field) for word in _items(cell)] for field in LISTS}
    further = dict.fromkeys(key for row in rows for key in row if key[0] == ":" and plain_name(key[1:]) not in COUNTED)
    for field in ("side", "cutoff"):
        if len(cells(field)) > 1:
            raise InputError(f"'{name}' has more than one {field}: {quoted(cells(field))}.")
    try:
        cutoff = float(cells("cutoff")[0].replace(",", ".")) if cells("cutoff") else CUTOFF
    except ValueError:
        raise InputError(f"the cut-off of '{name}' must be a number, not '{cells('cutoff')[0]}'.") from None
    if not lists["keywords"] and name not in parents and "".join(cells("description")).startswith(OF_PARENT):
        raise InputError(
            f"'{name}' is described as a parent, but no aspect stands under it. "
            "Write its name in their column 'parent', give it keywords, or remove its row."
        )
    return Aspect(
        lists["keywords"] or ([] if name in parents else [rows[0]["name"]]),
        name,
        strike=lists["strike"],
        exclude=lists["exclude"],
        like=cells("like"),
        unlike=cells("unlike"),
        model_like=cells("model_like"),
        model_unlike=cells("model_unlike"),
        cutoff=cutoff,
        description=" ".join(cells("description")),
        side="".join(cells("side")).lower() or "auto",
        sentiments=[(row["like"], row["sentiment"].lower()) for row in rows if "like" in row and "sentiment" in row],
        parent=parent,
        notes=[(key[1:], "\n".join(cells(key))) for key in further],
    )


def _items(cell: str) -> list[str]:
    """Commas, semicolons and lines part them, unless they stand within quotation marks."""
    parted = re.sub(r'("[^"]*")|[;；，、|\r\n]', lambda found: found[1] or ",", cell)
    return next(csv.reader([parted], skipinitialspace=True))


def _cell(items: Sequence[str]) -> str:
    return ", ".join('"' + item.replace('"', '""') + '"' if _items(item) != [item] else item for item in items)


def as_rows(aspect: Aspect) -> Iterator[Row]:
    """What `read_sheet` reads as this aspect again."""
    first = {"parent": aspect.parent, "keywords": _cell(aspect.keywords), "description": aspect.description}
    first |= {field: _cell(words) for field in LISTS if (words := getattr(aspect, field))}
    first |= {"side": aspect.side} if aspect.side != "auto" else {}
    first |= {"cutoff": str(aspect.cutoff)} if aspect.cutoff != CUTOFF else {}
    yield {"name": aspect.name, **first, **dict(aspect.notes)}
    tones = dict(aspect.sentiments)
    for texts in zip_longest(*(getattr(aspect, field) for field in EXAMPLES)):
        row = {"name": aspect.name, **dict(zip(EXAMPLES, texts, strict=True)), "sentiment": tones.get(texts[0])}
        yield {field: cell for field, cell in row.items() if cell}
