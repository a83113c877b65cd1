"""Parquet and Arrow files, as pyarrow and pandas write them. Expected values are worked by hand."""

import datetime as dt
import gzip
import json
import os
import random
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

ROWS = [
    {"id": 7, "output": "ash", "answers": {"text": ["oak", "ash"], "answer_start": [0, 4]}},
    {"id": 8, "output": None, "answers": {"text": ["elm"], "answer_start": [2]}},
    {"id": 9, "output": 'é\n"', "answers": {"text": ['é\n"'], "answer_start": [5]}},
    {"id": 3, "output": "yew", "answers": {"text": ["yew"], "answer_start": [1]}},
]
TABLE = pa.Table.from_pylist(ROWS)


class Assay:
    """The program, in an empty folder with a cache of its own, and a python3 that logs its runs."""

    def __init__(self, program):
        self.program = program
        self.env = {"PATH": str(Path("bin").resolve()), "XDG_CACHE_HOME": os.path.abspath("cache")}
        Path("bin").mkdir()
        self.use_python(f'exec "{sys.executable}" "$@"')

    def use_python(self, command):
        Path("bin/python3").write_text(f"#!/bin/sh\nexport -p >> calls\n{command}\n")
        Path("bin/python3").chmod(0o755)

    def conversions(self):
        return Path("calls").read_text().count("PYTHONUTF8")

    def run(self, arguments, given=b""):
        command = [self.program, *arguments.split()]
        return subprocess.run(command, env=self.env, input=given, capture_output=True, timeout=300)

    def score(self, arguments, given=b"", metric="exact_match"):
        done = self.run(f"{arguments} -m {metric} --json", given)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["metrics"][metric]["value"]

    def refusal(self, arguments, status=2):
        done = self.run(arguments)
        assert (done.returncode, done.stdout) == (status, b""), done.stderr
        return done.stderr.decode()


@pytest.fixture
def assay(build, tmp_path, monkeypatch):
    program = (build / "assay").resolve()
    monkeypatch.chdir(tmp_path)
    return Assay(program)


def write_arrow(table, path, writer=pa.ipc.new_stream, rows=3):
    with writer(path, table.schema) as file:
        file.write_table(table, rows)


def write_lines(rows, path):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def converted(assay):
    """The rows of the file `t`, as the cache holds them."""
    assay.run("score t")
    (path,) = Path("cache/assay/converted").glob("*.jsonl")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


WRITERS = {
    "t.parquet": lambda path: pq.write_table(TABLE, path, row_group_size=3),
    "t.csv": lambda path: pq.write_table(TABLE, path, compression="zstd"),
    "t.arrow": lambda path: write_arrow(TABLE, path),
    "t.ipc": lambda path: write_arrow(TABLE, path, pa.ipc.new_file),
    "t.feather": lambda path: pa.feather.write_feather(TABLE, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_container_is_known_by_its_content(assay, name):
    WRITERS[name](name)
    assert assay.score(f"score {name}") == 0.75


def test_pipes_and_gzip_share_the_files_conversion(assay):
    pq.write_table(TABLE, "t")
    Path("t.gz").write_bytes(gzip.compress(Path("t").read_bytes()))
    assert assay.score("score -", Path("t").read_bytes()) == 0.75
    assert assay.score("score t.gz") == assay.score("score t") == 0.75
    assert assay.conversions() == 1


def test_streams_joined_with_cat_lose_no_rows(assay):
    write_arrow(TABLE.slice(0, 2), "a")
    write_arrow(TABLE.slice(2), "b")
    Path("t").write_bytes(Path("a").read_bytes() + Path("b").read_bytes())
    assert assay.score("score t") == 0.75


def test_a_saved_data_set_is_read_from_its_folder(assay):
    Path("set/test").mkdir(parents=True)
    Path("set/dataset_dict.json").write_text('{"splits": ["test"]}')
    write_arrow(TABLE.slice(0, 2), "set/test/a.arrow")
    write_arrow(TABLE.slice(2), "set/test/b.arrow")
    for names, expected in (["a.arrow"], 0.5), (["a.arrow", "b.arrow"], 0.75):
        state = {"_data_files": [{"filename": name} for name in names]}
        Path("set/test/state.json").write_text(json.dumps(state))
        assert assay.score("score set/test") == expected
    Path("set/test/b.arrow").unlink()
    assert "cannot read set/test/b.arrow" in assay.refusal("score set/test")
    assert "name one, such as set/test" in assay.refusal("score set")
    assert "bin: it is a folder" in assay.refusal("score bin")


def test_rankings_are_read_as_ranx_saves_them(assay):
    run = {"q_id": ["1", "1", "2"], "doc_id": ["a", "b", "a"], "score": [0.5, 0.75, 1.0]}
    pd.DataFrame(run).to_parquet("run.parq", index=False)
    pq.write_table(
        pa.table({"query-id": [1, 2], "corpus-id": ["a", "a"], "score": [1, 1]}), "qrels"
    )
    assert assay.score("score -p run.parq -r qrels", metric="mrr") == 0.75


def test_a_task_reads_items_examples_and_outputs(assay):
    items = pd.DataFrame({"id": [5, 9], "question": ["who", "why"], "answer": ["ash", "elm"]})
    items.to_parquet("items.parquet")
    items.to_json("items.jsonl", orient="records", lines=True)
    write_arrow(pa.table({"question": ["how"], "answer": ["oak"]}), "shots.arrow")
    pq.write_table(pa.table({"id": [9, 5], "output": ["elm", "yew"]}), "model.parquet")
    Path("t.yaml").write_text(
        "name: t\ndata: items.parquet\nprompt: '{{question}}?'\nmetrics: [exact_match]\n"
        "fewshot: {count: 1, data: shots.arrow}\n"
    )
    assay.run("run t.yaml --model m --write-batch batch")
    assert "oak" in Path("batch").read_text()
    assert assay.score("run t.yaml --outputs model.parquet") == 0.5
    assert assay.score("run t.yaml --data items.jsonl --outputs other=model.parquet") == 0.5
    board = json.loads(assay.run("leaderboard --format json").stdout)
    assert [len(each["entries"]) for each in board["boards"]] == [2]


def test_a_large_shuffled_file_is_joined_by_id(assay):
    ids = list(range(20000))
    pq.write_table(pa.table({"id": ids, "answer": [f"{i:060}" for i in ids]}), "items")
    random.Random(1).shuffle(ids)
    write_arrow(
        pa.table({"id": ids, "output": [f"{i | 3:060}" for i in ids]}), "outputs", rows=7000
    )
    assert assay.score("score -p outputs -r items") == 0.25


NOON = dt.datetime(2024, 2, 29, 12, 0, 10)
PAIRS = [[("a", 1), ("b", None)], []]
COLUMNS = {
    "flag": (pa.bool_(), [True, False], [True, False]),
    "integer": (pa.int64(), [-(2**63), 2**53 + 1], [-(2**63), 2**53 + 1]),
    "unsigned": (pa.uint64(), [2**64 - 1, 0], [2**64 - 1, 0]),
    "double": (pa.float64(), [0.1 + 0.2, float("nan")], [0.30000000000000004, None]),
    "single": (pa.float32(), [0.1, float("-inf")], [0.1, None]),
    "half": (pa.float16(), [0.5, 3.0], [0.5, 3.0]),
    "decimal": (
        pa.decimal128(30, 20),
        [Decimal("1.1"), Decimal("1.00000000000000000001")],
        [1.1, "1.00000000000000000001"],
    ),
    "whole": (pa.decimal128(38, 0), [Decimal(10**30 + 1), Decimal(0)], [10**30 + 1, 0]),
    "text": (pa.large_string(), ["\r\u2028\0", ""], ["\r\u2028\0", ""]),
    "view": (pa.string_view(), ["a" * 20, "b"], ["a" * 20, "b"]),
    "bytes": (pa.binary(), ["é".encode(), b""], ["é", ""]),
    "day": (pa.date32(), [NOON.date(), dt.date(1, 1, 1)], ["2024-02-29", "0001-01-01"]),
    "time": (
        pa.time64("us"),
        [dt.time(1, 2), dt.time(0, 0, 0, 50)],
        ["01:02:00", "00:00:00.00005"],
    ),
    "moment": (
        pa.timestamp("ns"),
        [NOON, 1],
        ["2024-02-29T12:00:10", "1970-01-01T00:00:00.000000001"],
    ),
    "zoned": (
        pa.timestamp("ms", "+02:00"),
        [0, 1500],
        ["1970-01-01T00:00:00Z", "1970-01-01T00:00:01.5Z"],
    ),
    "span": (pa.duration("ms"), [1500, 0], [1.5, 0.0]),
    "category": (pa.dictionary(pa.int8(), pa.string()), ["b", "a"], ["b", "a"]),
    "vector": (pa.list_(pa.float32(), 2), [[0.1, 1], [2, None]], [[0.1, 1.0], [2.0, None]]),
    "lists": (pa.large_list(pa.list_(pa.int8())), [[[1], None, []], []], [[[1], None, []], []]),
    "map": (pa.map_(pa.string(), pa.int8()), PAIRS, [{"a": 1, "b": None}, {}]),
    "numbered": (pa.map_(pa.int32(), pa.float32()), [[(7, 0.3)], []], [{"7": 0.3}, {}]),
    "turns": (
        pa.list_(pa.struct({"role": pa.string(), "on": pa.date32()})),
        [[{"role": "user", "on": NOON.date()}], [None]],
        [[{"role": "user", "on": "2024-02-29"}], [None]],
    ),
    "uuid": (pa.uuid(), [bytes(16), b"\xff" * 16], [str(uuid.UUID(n * 32)) for n in "0f"]),
    "json": (pa.json_(), ['{"a":\n[1]}', '"b"'], [{"a": [1]}, "b"]),
    "nothing": (pa.null(), [None, None], [None, None]),
}


@pytest.mark.parametrize("write", [pq.write_table, lambda *given: write_arrow(*given, rows=None)])
def test_every_type_gives_its_value(assay, write):
    """Long enough that batches are sliced, at offsets that fall within the pattern."""
    columns = {
        name: pa.array([a, None, b] * 700, kind) for name, (kind, (a, b), _) in COLUMNS.items()
    }
    write(pa.table(columns), "t")
    rows = converted(assay)
    for name, (_, _, (a, b)) in COLUMNS.items():
        assert repr([row[name] for row in rows]) == repr([a, None, b] * 700), name


def test_types_that_only_arrow_has(assay):
    tags, parts = pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])]
    columns = {
        "union": pa.UnionArray.from_sparse(tags, parts),
        "runs": pa.RunEndEncodedArray.from_arrays([2], ["x"]),
        "view": pa.ListViewArray.from_arrays([1, 0], [1, 2], [4, 5]),
    }
    write_arrow(pa.table(columns), "t")
    assert converted(assay) == [
        {"union": 1, "runs": "x", "view": [5]},
        {"union": "b", "runs": "x", "view": [4, 5]},
    ]


def test_a_value_that_is_no_text_matters_only_where_it_is_read(assay):
    months = pd.period_range("2024-01", periods=2, freq="M")
    frame = pd.DataFrame({"output": ["a", "b"], "label": "a", "image": [b"a", b"\x89PNG"]})
    frame.assign(month=months).to_parquet("t")
    assert assay.score("score t") == 0.5
    message = assay.refusal("score t --prediction-field image")
    assert "t, row:2: no field 'image'" in message and "image (not text or numbers)" in message
    assert "month (not text or numbers)" in assay.refusal("score t --prediction-field month")


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pa.feather.write_feather, None])
def test_pandas_index_is_a_field(assay, write):
    frame = pd.DataFrame({"output": ["c", "b", "x"]}, pd.RangeIndex(12, 9, -1, name="id"))
    write(frame, "t") if write else write_arrow(pa.Table.from_pandas(frame), "t")
    write_lines([{"id": 10 + i, "answer": text} for i, text in enumerate("abc")], "items")
    assert assay.score("score -p t -r items") == pytest.approx(2 / 3)


def test_a_shuffled_frame_is_joined_by_its_nameless_index(assay):
    pd.DataFrame({"answer": list("abcd")}).to_parquet("items")
    pd.DataFrame({"output": list("abcx")}).iloc[[2, 0, 3, 1]].to_parquet("t")
    assert assay.score("score -p t -r items") == 0.75


def test_mistakes_name_the_users_file_and_row(assay):
    pq.write_table(pa.table({"output": ["a", "b"], "label": [1.0, float("nan")]}), "nan.parquet")
    assert "nan.parquet, row:2: the reference is null or NaN" in assay.refusal("score nan.parquet")
    pq.write_table(TABLE.slice(0, 0), "none.parquet")
    assert "none.parquet is empty" in assay.refusal("score none.parquet")
    write_arrow(pa.table([[1], [2]], ["output", "output"]), "twice.arrow")
    assert "twice.arrow: two columns are named 'output'" in assay.refusal("score twice.arrow")


@pytest.mark.parametrize("name", ["t.parquet", "t.arrow", "t.feather"])
def test_a_file_that_is_cut_short_leaves_nothing_in_the_cache(assay, name):
    WRITERS[name](name)
    os.truncate(name, os.path.getsize(name) - 40)
    assert f"{name}: pyarrow cannot read it" in assay.refusal(f"score {name}")
    assert not list(Path("cache").rglob("*.jsonl"))


def test_a_rewritten_file_is_never_read_stale(assay):
    def rewrite(output):
        write_arrow(pa.table({"output": [output], "label": ["a"]}), "t")
        os.utime("t", (0, 0))

    rewrite("a")
    time.sleep(3)  # only then are the file's times trusted
    assert assay.score("score t") == assay.score("score t") == 1
    assert list(Path("cache").rglob("*.stamp"))
    rewrite("b")
    assert assay.score("score t") == 0
    rewrite("a")
    assert assay.score("score t") == 1
    assert assay.conversions() == 2


def test_a_file_that_changes_during_its_conversion_is_refused(assay):
    pq.write_table(TABLE, "t")
    assay.use_python(f'"{sys.executable}" "$@"; echo >> t')
    assert "t: it changed while it was being read" in assay.refusal("score t")


def test_shards_convert_once_between_them(assay):
    pq.write_table(TABLE, "t")
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(assay.score, ["score t"] * 6)) == [0.75] * 6
    assert assay.conversions() == 1


def test_conversions_unused_for_a_month_are_removed(assay):
    for rows in (1, 2, 3):
        pq.write_table(TABLE.slice(0, rows), f"t{rows}")
    assay.score("score t1"), assay.score("score t2")
    for path in Path("cache").rglob("*.jsonl"):
        os.utime(path, (0, 0))
    assay.score("score t1"), assay.score("score t3")
    assert sorted(path.read_text().count("\n") for path in Path("cache").rglob("*.jsonl")) == [1, 3]


def test_the_child_gets_no_keys_and_imports_nothing_from_here(assay):
    pq.write_table(TABLE, "t")
    Path("pyarrow.py").write_text("raise SystemExit(9)")
    assay.env |= {"OPENAI_API_KEY": "secret", "HF_TOKEN": "secret", "PYTHON_KEY": "secret"}
    assert assay.score("score t") == 0.75
    assert "secret" not in Path("calls").read_text()


def test_what_is_lacking_is_named(assay):
    pq.write_table(TABLE, "t")
    assay.use_python(f'exec "{sys.executable}" -S "$@"')
    assert f"{sys.executable} -m pip install pyarrow" in assay.refusal("score t")
    assay.use_python("kill -9 $$")
    assert "t: python3 was ended by a signal" in assay.refusal("score t", 1)
    Path("bin/python3").unlink()
    assert "python3 -m pip install pyarrow" in assay.refusal("score t")
    assay.env["XDG_CACHE_HOME"] = os.path.abspath("t")
    assert "set XDG_CACHE_HOME" in assay.refusal("score t", 1)


def test_shards_are_read_from_a_folder_a_pattern_and_the_hub(assay, build):
    folder = Path("hub/lab/trees", "1" * 40, "data")
    folder.mkdir(parents=True)
    Path("hub/lab/trees/main").write_text("1" * 40)
    pq.write_table(TABLE.slice(0, 3), folder / "test-00000-of-00002.parquet")
    pq.write_table(TABLE.slice(3), folder / "test-00001-of-00002.parquet")
    Path("outputs.txt").write_text("oak\nfir\nfir\nyew\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([build / "fake-hub", "hub"], **pipes) as hub:
        assay.env["HF_ENDPOINT"] = hub.stdout.readline().strip()
        for top in (folder, "hf://datasets/lab/trees/data"):
            for items in (top, f"{top}/test-*"):
                done = assay.run(f"score -p outputs.txt -r {items} -m exact_match --json")
                assert json.loads(done.stdout)["metrics"]["exact_match"]["value"] == 0.5
    assert assay.conversions() == 2
