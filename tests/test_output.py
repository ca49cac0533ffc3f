"""Writing results, streaming, and stored graphs."""

import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from networks import KINDS, generate, graph_of
from python_calamine import CalamineWorkbook

import nodesim
from nodesim import InputError, OutputError
from nodesim.graph import container
from nodesim.io import files, pair_lists, writers

STAR = [("hub", leaf) for leaf in ["=1+1", "+A1", "-2+3", "@SUM(1)", "@ann", "-1", "007", "a,b"]]
VERSION_1 = Path(__file__).parent / "version-1.nodesim"


@pytest.mark.parametrize(
    ("suffix", "read"), [("parquet", pl.read_parquet), ("jsonl", pl.read_ndjson)]
)
def test_typed_formats_keep_everything(tmp_path, suffix, read):
    rows = nodesim.stream.predict(STAR, explain=True)
    assert rows.write(tmp_path / f"out.{suffix}") == 56
    assert read(tmp_path / f"out.{suffix}").equals(rows.collect())


def test_csv_disarms_only_formulas(tmp_path):
    nodesim.stream.predict(STAR, explain=True).write(tmp_path / "out.csv")
    table = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert set(table["source"]) == {
        "'=1+1",
        "'+A1",
        "'-2+3",
        "'@SUM(1)",
        "@ann",
        "-1",
        "007",
        "a,b",
    }
    assert json.loads(table["shared"][0]) == ["hub"]
    assert nodesim.score(STAR, tmp_path / "out.csv", "cn")["common_neighbors"].to_list() == [1] * 56


def test_a_sheet_holds_labels_as_text(tmp_path):
    nodesim.stream.predict(STAR, explain=True).write(tmp_path / "out.xlsx")
    rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert {row[0] for row in rows[1:]} == {leaf for _, leaf in STAR}
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    writers.write_table(
        [pl.DataFrame({"source": [2**60 + 1], "target": [1]})], tmp_path / "big.xlsx"
    )
    assert nodesim.load(tmp_path / "big.xlsx").nodes.to_list() == [1, 2**60 + 1]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "jsonl"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, InputError("bad")])
def test_a_failed_run_leaves_the_old_file(saved, monkeypatch, suffix, failure):
    def batches():
        yield pl.DataFrame({"a": [1, 2]})
        raise failure

    monkeypatch.setattr(writers, "PART_ROWS", 2 if suffix == "parquet" else 99)
    path = saved("old", f"out.{suffix}")
    with pytest.raises((KeyboardInterrupt, InputError)):
        writers.write_table(batches(), path)
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_destinations_that_cannot_be(tmp_path, monkeypatch):
    rows = nodesim.stream.predict(STAR)
    monkeypatch.setattr(writers, "SHEET_ROWS", 10)
    (tmp_path / "mine.txt").touch()
    for path, message in [
        ("a.parqet", "did you mean '.parquet'"),
        ("no/a.csv", "does not exist"),
        ("a.xlsx", "a sheet holds"),
        ("", "new or empty folder"),
    ]:
        with pytest.raises(OutputError, match=message):
            rows.write(tmp_path / path)


@pytest.mark.usefixtures("shortcuts")
@pytest.mark.parametrize("selection", [{"k": 9}, {"top": 300}, {"min_score": 0.3}])
def test_long_results_go_out_in_batches(tmp_path, monkeypatch, selection):
    monkeypatch.setattr(writers, "PART_ROWS", 50)
    rows = nodesim.stream.similar(graph_of(generate(1, 50)), **selection)
    whole = rows.collect()
    assert max(map(len, rows)) < len(whole) / 3
    for name, read in [
        ("a.parquet", pl.read_parquet),
        ("a.csv", pl.read_csv),
        ("parts/", pl.read_parquet),
    ]:
        assert rows.write(f"{tmp_path}/{name}") == len(whole)
        assert read(tmp_path / name).equals(whole)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_pair_files_come_in_batches(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(files, "BLOCK", 2000)
    monkeypatch.setattr(pair_lists, "BATCH", 300)
    g = nodesim.load([(n, n + 1) for n in range(3000)])
    pairs = pl.DataFrame({"source": [*map(str, range(2000)), "oak"], "target": ["5"] * 2001})
    writers.write_table([pairs], tmp_path / f"pairs.{suffix}")
    rows = nodesim.stream.score(g, tmp_path / f"pairs.{suffix}", unknown="null")
    assert len(list(rows)) > 5
    assert rows.collect().equals(nodesim.score(g, pairs, unknown="null"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_graph_is_the_same_and_is_mapped(tmp_path, kind):
    g = graph_of(generate(2, **KINDS[kind]))
    g.save(tmp_path / "g.nodesim")
    opened = nodesim.load(tmp_path / "g.nodesim")
    assert (str(opened), opened.report) == (str(g), g.report)
    assert nodesim.predict(opened).equals(nodesim.predict(g))
    assert not opened.outgoing.offsets.flags.owndata
    opened.save(tmp_path / "g.nodesim")
    assert opened.edges().equals(g.edges())
    with np.load(tmp_path / "g.nodesim") as archive:
        assert np.array_equal(archive["outgoing_ids"], g.outgoing.ids)


def test_version_1_opens_whole():
    g = nodesim.load(VERSION_1)
    assert g.nodes.to_list() == ["007", "José", "ash", "lone"]
    assert g.edges().rows() == [("007", "José", 0.5), ("José", "ash", 2), ("ash", "José", 3)]
    assert (g.directed, g.weighted, g.bipartite, g.report.self_loops) == (True, True, False, 1)


def test_damage_is_refused_or_harmless(saved):
    whole, expected, refused = VERSION_1.read_bytes(), nodesim.load(VERSION_1).edges(), 0
    flipped = [
        whole[:i] + bytes([whole[i] ^ 0x11]) + whole[i + 1 :] for i in range(0, len(whole), 7)
    ]
    for number, content in enumerate([*flipped, *(whole[:i] for i in range(0, len(whole), 97))]):
        try:
            assert nodesim.load(saved(content, f"{number}.nodesim")).edges().equals(expected)
        except InputError:
            refused += 1
    assert refused > len(flipped) / 2


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("outgoing_ids", lambda ids: ids + 4),
        ("outgoing_ids", lambda ids: ids[::-1] * 0),
        ("outgoing_ids", lambda ids: ids.astype(np.int64)),
        ("incoming_offsets", lambda offsets: offsets * 2),
        ("outgoing_weights", lambda weights: weights[:1]),
        ("outgoing_weights", lambda weights: -weights),
        ("places", lambda places: places * 0),
    ],
)
def test_wrong_arrays_with_right_checksums_never_reach_a_kernel(tmp_path, name, change):
    header, arrays, _ = container.read_archive(VERSION_1)
    container.write_archive(tmp_path / "g.nodesim", header, {**arrays, name: change(arrays[name])})
    with pytest.raises(InputError, match="damaged"):
        nodesim.load(tmp_path / "g.nodesim")


def test_a_newer_version_is_refused(tmp_path):
    container.write_archive(tmp_path / "g.nodesim", {"version": 3}, {})
    with pytest.raises(InputError, match=r"version 2.*upgrade"):
        nodesim.load(tmp_path / "g.nodesim")
