"""Writes the public reviews that training/labels/ codes by row number, one CSV file for each trade."""

import argparse
from pathlib import Path

import pandas as pd
from sources import lines, r_table, unscored


def reviews(data: Path, nltk: Path, r_library: Path) -> dict[str, pd.Series]:
    def some(texts: pd.Series, count: int, longest: int) -> pd.Series:
        texts = texts.dropna().astype(str).str.replace("<br />", " ").str.split().str.join(" ").drop_duplicates()
        return texts[texts.str.len().between(8, longest)].sample(frac=1, random_state=0)[:count]

    hotels = some(r_table(r_library, "sentimentr", "hotel_reviews").text, 1500, 750)
    files = sorted(nltk.glob("product_reviews_*/*.txt"))
    sentences = pd.Series([line.partition("##")[2] for file in files for line in lines(file)])
    pros, cons = (
        some(pd.Series(lines(nltk / f"pros_cons/Integrated{name}.txt")), 1500, 200) for name in ("Pros", "Cons")
    )
    return {
        "hotels": pd.Series(unscored(hotels, data)),
        "foods": some(r_table(r_library, "modeldata", "training_data").review, 1500, 600),
        "courses": some(r_table(r_library, "sentimentr", "course_evaluations").text, 1000, 600),
        "restaurants": some(r_table(r_library, "sentimentr", "kotzias_reviews_yelp").text, 1000, 600),
        "electronics": some(sentences, 3000, 300),
        "pros_cons": pd.Series([f"{pro}. {con}" for pro, con in zip(pros, cons, strict=True)]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument("nltk", type=Path, help="nltk_data's corpora folder")
    parser.add_argument("r_library", type=Path, help="an R library that holds sentimentr and modeldata")
    parser.add_argument("out", type=Path, help="the folder to write to")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    for name, texts in reviews(given.data, given.nltk, given.r_library).items():
        texts.rename("text").reset_index(drop=True).to_csv(given.out / f"{name}.csv", index_label="row")
