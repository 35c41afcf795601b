"""A made-up help-desk export: model-written messages to an invented shop, with invented dates and channels."""

from pathlib import Path

import pandas as pd

from foto.table.read import read_table

PATH = Path(__file__).with_name("support.csv")


def load_example() -> pd.DataFrame:
    """About a thousand made-up support messages, with the columns id, date, channel and text."""
    return read_table(PATH)
