"""From no keywords to a code book, and names that a manager can read."""

import numpy as np
import pandas as pd
import pytest
from corpora import themed_texts

import foto
from foto.topics.groups import Groups
from foto.topics.names import name_groups
from foto.words.tokens import Tokenizer, Tokens
from foto.words.vocabulary import build_vocabulary


@pytest.fixture(scope="module")
def unfocused(analysis):
    return analysis.focus([])


@pytest.fixture(scope="module")
def book(unfocused, example):
    return unfocused.propose(example / "proposed.xlsx")


def test_the_proposed_book_is_short_distinct_and_covers_the_texts(unfocused, book):
    leaves = [aspect for aspect in book if aspect.keywords]
    assert 10 <= len(leaves) <= 30
    assert 2 <= len(book) - len(leaves) <= 8
    assert {"Refunds", "Login"} <= {aspect.name for aspect in book}
    assert all("," not in a.name and "“" not in a.name and len(a.name.split()) <= 5 and a.description for a in book)
    focused = unfocused.focus(book)
    matches = focused.documents()[[f"match_{aspect.name}" for aspect in leaves]].to_numpy(float)
    sizes, shared = matches.sum(axis=0), np.triu(matches.T @ matches, 1)
    assert (2 * shared / np.add.outer(sizes, sizes)).max() < 0.7
    assert len(focused.uncovered()) < 0.15 * len(matches)
    assert focused.aspects()["side"].isna().all()


def test_the_written_book_has_counts_and_quotes_and_reads_back(unfocused, book, example):
    assert foto.read_codebook(example / "proposed.xlsx") == book
    sheet, texts = foto.read_table(example / "proposed.xlsx"), "\n".join(unfocused.documents()["text"])
    assert sheet["count"].astype(int).tolist() == unfocused.focus(book).aspects()["matches"].tolist()
    for quotes in sheet["quotes"].str.split("\n"):
        assert len(quotes) == 2
        assert all(quote.rstrip("…") in texts for quote in quotes)


def test_only_what_the_present_aspects_miss_is_proposed(analysis):
    proposed = analysis.propose()
    assert len(proposed) >= 10
    assert not {"refund", "password"} & {word for aspect in proposed for word in aspect.keywords}


def test_one_command_fits_and_proposes_whatever_the_seed_and_the_order_of_rows(encoder, run, tmp_path):
    texts, themes = themed_texts(300)
    books = []
    for seed, rows in enumerate((slice(None), slice(None, None, -1))):
        pd.DataFrame({"text": texts[rows]}).to_csv(tmp_path / "texts.csv", index=False)
        options = "--encoder", encoder, "--seed", seed, "--out", tmp_path / str(seed)
        assert run("fit", tmp_path / "texts.csv", "--codebook", "auto", *options)[0] == 0
        found = foto.load(tmp_path / str(seed)).documents().filter(like="match_")[rows].to_numpy()
        assert all((found == (themes == theme)[:, None]).all(axis=0).any() for theme in range(5))
        books.append(sorted(map(tuple, found.T)))
    assert books[0] == books[1]


def test_a_proposal_masks_contacts_keeps_an_edited_book_and_adds_to_the_aspects(encoder, run, tmp_path):
    texts = [f"{text} ann{i}@example.org" for i, text in enumerate(themed_texts(100)[0])]
    foto.FocusMap(["refund"], encoder=encoder).fit(texts).analysis_.save(folder := tmp_path / "fitted")
    status, said, _ = run("propose", folder, "--out", path := tmp_path / "book.toml")
    assert (status, "@example" in path.read_text("utf-8")) == (0, False)
    assert "Masked 100 e-mail addresses" in said
    assert run("focus", folder, "--codebook", path, "--add", "--out", folder)[0] == 0
    assert len(names := foto.load(folder).aspects()["aspect"].tolist()) >= 5
    assert names[0] == "refund"
    path.write_text(edited := "# mine\n" + path.read_text("utf-8"), "utf-8")
    assert run("propose", folder, "--out", path)[0] == 2
    assert path.read_text("utf-8") == edited


def named(*groups):
    texts = [text for own in groups for text in own]
    tokens, labels = Tokens(texts, Tokenizer("en")), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    described = Groups(texts, np.ones(len(texts)), tokens, build_vocabulary(tokens))
    return name_groups(described, [labels == group for group in range(len(groups))])


def test_names_are_noun_phrases_without_people_even_with_no_encoder():
    declined = [f"{start} transfer was declined{end}" for start in ("My", "The", "Our") for end in (".", " again.")]
    fees = [f"Why is there a fee for {which} transfer?" for which in ("a", "my", "the", "this", "that", "each")]
    thanks = [f"Thanks to Sarah for {verb} the exercises." for verb in ("showing", "explaining", "sending", "choosing")]
    assert named(declined, fees, thanks) == ["Declined transfer", "Transfer fee", "Exercises"]


def test_a_name_that_the_tagger_does_not_know_is_told_by_its_place():
    said = "Thank you {}!", "{} was brilliant.", "Ask for {}.", "I spoke to {} who was rude.", "{} never called back."
    assert "Priya" not in named([own.format("Priya") for own in said * 2], ["The parcel is late."] * 3)[0]


def test_a_rare_spelling_of_a_stop_word_does_not_borrow_its_uses_for_a_name():
    lost = [f"Where is your {thing}?" for thing in ("parcel", "driver", "refund", "invoice", "parcel", "van") * 3]
    assert named([*lost, "I need the ur number", "Ur is wrong"], ["The app is slow."] * 9)[0] == "Parcel"


def test_like_groups_get_different_names():
    assert len(set(names := named(["The parcel is late."] * 3, ["The parcel is late."] * 3, ["Very good"] * 3))) == 3
    assert names[2] == "“Very good”"


@pytest.mark.parametrize("ignore", [(), ("none",)])
def test_a_word_that_restates_a_column_is_kept_out_of_topics(make_model, ignore):
    texts, themes = themed_texts(300)
    shops = np.array(["Zorbo", "Quixly"])[np.arange(300) % 2]
    table = pd.DataFrame({"text": [f"{text} {shop}" for text, shop in zip(texts, shops, strict=True)], "shop": shops})
    # "Refund" restates this column too, but is a subject.
    table["category"] = np.where(themes == 0, "refund", "other")
    terms = set(make_model(ignore=(*ignore, "kettle"), n_topics=5).fit(table).vocabulary_)
    assert ({"Zorbo", "Quixly"} <= terms, "kettle" in terms, "refund" in terms) == (bool(ignore), False, True)


def test_no_topic_is_only_a_shops_name(analysis):
    table = analysis.documents()[["text"]][::3].assign(
        shop=lambda own: np.resize(["Zorbo", "Quixly", "Mango Mart"], len(own))
    )
    table["text"] = table["shop"] + ": " + table["text"].str[:45]
    found = foto.FocusMap().fit(table).analysis_.documents()
    assert not found["topic_name"].str.contains("Zorbo|Quixly|Mango|Mart").any()
    assert pd.crosstab(found["topic"], found["shop"]).max(axis=1).sum() < 0.55 * len(found)
