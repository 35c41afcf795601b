"""Parquet as one file, a folder, a glob or a URL."""

import datetime
import uuid
from decimal import Decimal

import fsspec
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import foto
from foto.table.corpus import read_corpus
from foto.table.reading import Reading

TABLE = pd.DataFrame({"id": range(2**60, 2**60 + 12), "text": [f"The parcel {i} is late" for i in range(12)]})


@pytest.fixture
def folder(tmp_path):
    """As Spark leaves it."""
    (folder := tmp_path / "tickets [new]").mkdir()
    for i in range(12):
        TABLE[i : i + 1].to_parquet(folder / f"part-{i}.snappy.parquet", index=False)
    (folder / "_SUCCESS").touch()
    (folder / "_temporary").mkdir()
    TABLE.to_parquet(folder / "_temporary" / "part-0.parquet")
    return folder


def test_a_folder_a_glob_and_a_url_give_all_rows_in_order(folder, tmp_path):
    memory = fsspec.filesystem("memory")
    for file in folder.glob("*.parquet"):
        memory.pipe(f"/{tmp_path.name}/{file.name}", file.read_bytes())
    for location in (folder, f"{tmp_path}/*/part-*.parquet", f"{tmp_path}/**/*.parquet", f"memory://{tmp_path.name}"):
        assert foto.read_table(location).to_dict("list") == TABLE.to_dict("list")
    assert len(read_corpus(folder, Reading()).loaded().sources) == 12


def test_an_analysis_inside_the_folder_is_no_input_and_other_files_are_counted(folder, analysis):
    analysis.save(folder / "result")
    (folder / "result.unfinished").mkdir()
    TABLE.to_parquet(folder / "result.unfinished" / "shard.parquet")
    TABLE.to_csv(folder / "more.csv")
    corpus = read_corpus(folder, Reading())
    assert (len(corpus), corpus.notices) == (12, ("Left out 1 file that did not end in .parquet.",))


def test_a_folder_of_text_files_stays_one_beside_an_export(tmp_path):
    for row in TABLE.itertuples():
        (tmp_path / f"{row.Index}.txt").write_text(row.text)
    TABLE[:1].to_parquet(tmp_path / "export.parquet")
    assert foto.read_table(tmp_path)["text"].tolist() == TABLE["text"].tolist()


def test_partition_folders_become_columns_as_they_were_typed(tmp_path):
    TABLE.assign(zip=["01234", "99999"] * 6).to_parquet(tmp_path, partition_cols=["zip"])
    table = foto.read_table(tmp_path)
    assert table["zip"].tolist() == ["01234"] * 6 + ["99999"] * 6
    assert sorted(table["id"]) == TABLE["id"].tolist()


@pytest.mark.parametrize("index", [pd.RangeIndex(100, 124, 2, name="ticket"), pd.Index(list("abcdefghijkl"), name="t")])
def test_a_named_index_is_a_column(tmp_path, index):
    TABLE.set_axis(index).to_parquet(tmp_path / "t.parquet", row_group_size=5)
    assert foto.read_table(tmp_path / "t.parquet").iloc[:, 0].tolist() == index.tolist()


def test_columns_of_every_kind_survive_shards_and_an_export(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr("foto.table.splitting.SHARD_ROWS", 100)
    cells = {
        "day": datetime.date(2025, 1, 31),
        "price": Decimal("12.50"),
        "tags": ["a", "é"],
        "count": 2**60 + 1,
        "raw": b"bytes",
        "done": True,
        "uuid": uuid.UUID(int=7),
    }
    columns = {name: [None] * 199 + [cell] for name, cell in cells.items()}
    columns["hash"] = pa.array([b"\xff\x00"] * 200, pa.binary(2))
    columns["month"] = pa.array(pd.array([None] * 199 + ["2025-01"], "period[M]"))
    texts = pa.array(["refund", "parcel late", "password reset", "kettle", "garden hedge"] * 40).dictionary_encode()
    parquet.write_table(pa.table({"text": texts, **columns}), tmp_path / "t.parquet")
    foto.FocusMap(encoder=encoder, sample_size=100).fit(foto.scan_parquet(tmp_path / "t.parquet")).analysis_.save(
        tmp_path / "fit"
    )
    foto.load(tmp_path / "fit").export(tmp_path / "out.parquet")
    last = parquet.read_table(tmp_path / "out.parquet", columns=list(columns)).to_pylist()[-1]
    assert last == cells | {
        "tags": '["a", "é"]',
        "raw": "bytes",
        "uuid": str(cells["uuid"]),
        "hash": "ff00",
        "month": "2025-01",
    }
    with pytest.raises(foto.InputError, match="is the input"):
        foto.load(tmp_path / "fit").export(tmp_path / "t.parquet")


def test_a_column_without_any_value_in_one_file_takes_the_others_type(tmp_path):
    TABLE.assign(note=float("nan"), ticket=float("nan")).to_parquet(tmp_path / "1.parquet")
    TABLE.assign(note="x", ticket=2**60 + 1).to_parquet(tmp_path / "2.parquet")
    table = foto.read_table(tmp_path)
    assert (table["note"].count(), table["ticket"].count(), table["ticket"][23]) == (12, 12, 2**60 + 1)


@pytest.mark.parametrize("sample", [None, 100])
def test_a_frames_bands_and_periods_are_saved_and_exported_as_they_are_shown(encoder, texts, tmp_path, sample):
    frame = pd.DataFrame({"text": texts, "band": pd.cut(range(300), [-1, 100, 300]), "month": pd.Period("2025-01")})
    foto.FocusMap(encoder=encoder, sample_size=sample).fit(frame).analysis_.save(tmp_path / "fit")
    foto.load(tmp_path / "fit").export(tmp_path / "out.xlsx")
    assert foto.read_table(tmp_path / "out.xlsx").loc[299, ["band", "month"]].tolist() == ["(100, 300]", "2025-01"]


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (TABLE.rename(columns={"text": "body"}).to_parquet(), r"odd\.parquet' has no column 'text'"),
        (TABLE.assign(id="T-1").to_parquet(), "disagree on a column's type"),
        (TABLE.to_parquet()[:-30], r"odd\.parquet"),
    ],
    ids=["column", "type", "cut"],
)
def test_one_odd_file_is_refused_by_its_cause(folder, odd, message):
    (folder / "odd.parquet").write_bytes(odd)
    with pytest.raises(foto.InputError, match=message):
        read_corpus(folder, Reading())


def test_strings_and_string_views_are_one_table(tmp_path):
    for i, kind in enumerate([pa.string(), pa.string_view(), pa.large_string()]):
        parquet.write_table(pa.table({"text": pa.array([f"late {i}", None], kind)}), tmp_path / f"{i}.parquet")
    assert foto.read_table(tmp_path)["text"].fillna("").tolist() == ["late 0", "", "late 1", "", "late 2", ""]


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/00001-a.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_a_lake_table_is_refused_by_name_however_it_is_reached(tmp_path, log, name):
    memory, root = fsspec.filesystem("memory"), tmp_path / "lake" / "tickets"
    for file, content in {log: b"{}", "data/year=2024/part-0.parquet": TABLE.to_parquet()}.items():
        (root / file).parent.mkdir(parents=True)
        (root / file).write_bytes(content)
        memory.pipe(f"/{tmp_path.name}/{file}", content)
    inside = root / "data" / "year=2024"
    for location in (root, root.parent, inside, f"{root}/*/*/*.parquet", f"memory://{tmp_path.name}/data"):
        with pytest.raises(foto.InputError, match=f"{name} table.*deleted"):
            foto.read_table(location)
    TABLE.to_parquet(tmp_path / "lake" / "export.parquet")
    assert len(foto.read_table(f"{tmp_path}/lake/*.parquet")) == len(TABLE)


def test_a_pattern_that_fits_nothing_is_named(tmp_path):
    with pytest.raises(foto.InputError, match=r"no \.parquet file has that name"):
        foto.read_table(f"{tmp_path}/*.csv")
