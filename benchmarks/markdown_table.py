import pandas as pd


def markdown(table: pd.DataFrame, title: str, digits: int = 3) -> str:
    """A table as the docs show it."""
    table = table.reset_index()
    rows = [[f"{x:.{digits}f}" if isinstance(x, float) else str(x) for x in row] for row in table.to_numpy(object)]
    lines = ["| " + " | ".join(row) + " |" for row in [list(map(str, table.columns)), *rows]]
    return "\n".join([title, "", lines[0], "|---" * len(table.columns) + "|", *lines[1:], ""])
