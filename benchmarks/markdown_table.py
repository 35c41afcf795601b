import pandas as pd


def markdown(table: pd.DataFrame, title: str, digits: int = 3) -> str:
    """A table as the docs show it."""
    table = table.reset_index()
    rows = [
        [f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row] for row in table.to_numpy()
    ]
    lines = ["| " + " | ".join(row) + " |" for row in [list(map(str, table.columns)), *rows]]
    return "\n".join([title, "", lines[0], "|---" * len(table.columns) + "|", *lines[1:], ""])
