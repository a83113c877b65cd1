"""Writes the Parquet or Arrow file on standard input as JSON Lines. conversion.c runs it.

Columns are spelt a batch at a time, as lists of JSON texts. None in such a list stands for a value
that JSON cannot hold, such as an image.
"""

from __future__ import annotations

import json
import math
import os
import re
import shlex
import sys
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any, BinaryIO, Callable, Iterator, NoReturn, Optional, Sequence

FAILURE, BAD_INPUT = 1, 2
BATCH_ROWS, BATCH_BYTES = 1024, 4 << 20

Spelt = Sequence[Optional[str]]


def leave(status: int) -> NoReturn:
    """Skips Python's shutdown, in which pyarrow's threads now and then abort or hang."""
    sys.stderr.flush()
    os._exit(status)


def fail(status: int, message: str) -> NoReturn:
    print(" ".join(message.split()), file=sys.stderr)
    leave(status)


# By default these reserve gigabytes of address space, which a cluster's job may not have.
os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
try:
    import pyarrow as pa
    import pyarrow.compute as pc
except ImportError as problem:
    if problem.name != "pyarrow":
        fail(FAILURE, f"{sys.executable} cannot load pyarrow: {problem}")
    fail(
        BAD_INPUT,
        "Parquet and Arrow files are read with pyarrow; activate an environment that has it, or "
        f"install it with: {shlex.quote(sys.executable)} -m pip install pyarrow",
    )

quote: Callable[[str], str] = json.encoder.encode_basestring


# ---- Single values


def each(values: list[Any], spell_one: Callable[[Any], str | None]) -> Spelt:
    return ["null" if value is None else spell_one(value) for value in values]


def spell_float(number: float) -> str:
    return repr(number) if math.isfinite(number) else "null"


def spell_decimal(number: Decimal) -> str:
    """A fraction with more digits than a double holds is kept whole, as a text."""
    digits = format(number, "f")
    return digits if "." not in digits or Decimal(repr(float(number))) == number else quote(digits)


def spell_bytes(data: bytes) -> str | None:
    try:
        return quote(data.decode())
    except UnicodeDecodeError:
        return None


def spell_json(text: str) -> str | None:
    try:
        return json.dumps(json.loads(text))
    except ValueError:
        return None


def spell_object(keys: Spelt, members: Spelt) -> str | None:
    """A member that cannot be spelt is renamed, so whatever needs it fails and shows the reason."""
    if None in keys:
        return None
    pairs = [
        f"{key}:{member}" if member else f'"#{str(key)[1:-1]} (not text or numbers)":null'
        for key, member in zip(keys, members)
    ]
    return "{" + ",".join(pairs) + "}"


# ---- Columns


def spell_texts(column: pa.Array) -> Spelt:
    try:
        return each(column.to_pylist(), quote)
    except UnicodeDecodeError:
        return each(column.cast(pa.large_binary()).to_pylist(), spell_bytes)


def spell_floats(column: pa.Array) -> Spelt:
    if column.type.bit_width < 64:  # by its shortest spelling, so that 0.1 is not 0.10000000149
        column = column.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    return each(column.to_pylist(), spell_float)


def spell_times(column: pa.Array) -> Spelt:
    """In ISO 8601, and the same whatever the column's unit."""
    zone = "Z" if getattr(column.type, "tz", None) else ""
    if zone:
        column = column.cast(pa.timestamp(column.type.unit))
    return each(
        column.cast(pa.string()).to_pylist(),
        lambda text: quote(re.sub(r"\.0+$|(\.\d*[1-9])0+$", r"\1", text).replace(" ", "T") + zone),
    )


def spell_durations(column: pa.Array) -> Spelt:
    ticks = 1000 ** ["s", "ms", "us", "ns"].index(column.type.unit)
    return each(column.cast(pa.int64()).to_pylist(), lambda count: repr(count / ticks))


def spell_lists(column: pa.Array) -> Spelt:
    members = iter(spell(column.flatten()))

    def spell_list(length: int) -> str | None:
        taken: list[Any] = list(islice(members, length))
        return None if None in taken else "[" + ",".join(taken) + "]"

    return each(pc.list_value_length(column).to_pylist(), spell_list)


def spell_maps(column: pa.Array) -> Spelt:
    entry = pa.struct([column.type.key_field, column.type.item_field])
    entries = column.cast(pa.list_(entry))
    keys, members = (iter(spell(part)) for part in entries.flatten().flatten())
    names = (key if not key or key[0] == '"' else quote(key) for key in keys)
    return each(
        pc.list_value_length(entries).to_pylist(),
        lambda length: spell_object(list(islice(names, length)), list(islice(members, length))),
    )


def spell_structs(column: pa.Array) -> Spelt:
    keys = [quote(field.name) for field in column.type]
    parts = [spell(part) for part in column.flatten()]
    return [
        spell_object(keys, members) if valid else "null"
        for valid, *members in zip(column.is_valid().to_pylist(), *parts)
    ]


def spell_dictionary(column: pa.Array) -> Spelt:
    return spell(column.dictionary_decode())


def spell_unions(column: pa.Array) -> Spelt:
    parts = (cell.value for cell in column)
    return ["null" if part is None else spell(pa.repeat(part, 1))[0] for part in parts]


def by_value(spell_one: Callable[[Any], str | None]) -> Callable[[pa.Array], Spelt]:
    return lambda column: each(column.to_pylist(), spell_one)


# By how the name of a type starts, since not every release of pyarrow has every type.
SPELLINGS: list[tuple[str, Callable[[pa.Array], Spelt]]] = [
    (r"(large_)?string", spell_texts),
    (r"u?int\d|null", by_value(str)),
    (r"bool", by_value(json.dumps)),
    (r"double|(half)?float", spell_floats),
    (r"decimal", by_value(spell_decimal)),
    (r"(large_|fixed_size_)?binary", by_value(spell_bytes)),
    (r"date|time", spell_times),
    (r"duration", spell_durations),
    (r"(large_|fixed_size_)?list", spell_lists),
    (r"map", spell_maps),
    (r"struct", spell_structs),
    (r"dictionary", spell_dictionary),
    (r"(dense|sparse)_union", spell_unions),
    (r"run_end", lambda column: spell(pc.run_end_decode(column))),
    (r"extension<arrow\.uuid", by_value(lambda uuid: quote(str(uuid)))),
    (r"extension<arrow\.bool8", by_value(json.dumps)),
    (r"extension<arrow\.json", by_value(spell_json)),
    (r"extension<(?!pandas)", lambda column: spell(column.storage)),
]


def spell(column: pa.Array) -> Spelt:
    for pattern, spell_column in SPELLINGS:
        if re.match(pattern, str(column.type)):
            with suppress(pa.ArrowNotImplementedError):  # in an older release
                return spell_column(column)
    return [None] * len(column)


# ---- Files


def read_parquet(source: BinaryIO) -> Iterator[pa.RecordBatch]:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(source, buffer_size=1 << 16, pre_buffer=False)
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        rows = batch_rows(group.num_rows, group.total_byte_size)
        yield from file.iter_batches(rows, [number], use_threads=False)


def read_batches() -> Iterator[pa.RecordBatch]:
    with open(0, "rb", buffering=0, closefd=False) as source:
        magic = os.pread(0, 4, 0)
        source.seek(0)
        if magic == b"PAR1":
            yield from read_parquet(source)
        elif magic == b"ARRO":
            file = pa.ipc.open_file(source)
            yield from map(file.get_batch, range(file.num_record_batches))
        elif magic == b"FEA1":
            from pyarrow.feather import read_table

            yield from read_table(source).to_batches()
        else:  # `cat` may have put one stream after another
            while source.tell() < os.fstat(0).st_size:
                yield from pa.ipc.open_stream(source)


def batch_rows(rows: int, size: int) -> int:
    """How many to take at once, of rows that come to this size."""
    return min(BATCH_ROWS, BATCH_BYTES * rows // (size + 1) + 1)


def pandas_range() -> tuple[str, range] | None:
    """An index that counts evenly is in no column: pandas keeps only its name and bounds."""
    schema = next((batch.schema for batch in read_batches()), pa.schema([]))
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["kind"] == "range":
            name = "#1" if index["name"] is None else str(index["name"])
            numbers = range(index["start"], index["stop"], index["step"])
            # A table that was filtered after pandas made it keeps bounds that no longer hold.
            is_new = name not in map(column_name, schema.names)
            if is_new and len(numbers) == sum(map(len, read_batches())):
                return name, numbers
    return None


def column_name(name: str) -> str:
    """An index with no name is called what it is in a CSV file."""
    level = re.fullmatch(r"__index_level_(\d+)__", name)
    return f"#{int(level[1]) + 1}" if level else name


def is_opaque(field: pa.Field) -> bool:
    """pandas' periods and intervals are stored as numbers that mean nothing without it."""
    return bool((field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas."))


def convert() -> None:
    index = pandas_range()
    done = 0
    for batch in read_batches():
        names = [column_name(name) for name in batch.schema.names] + ([index[0]] if index else [])
        if len(set(names)) < len(names):
            fail(BAD_INPUT, f"two columns are named '{max(names, key=names.count)}'; rename one")
        keys = [quote(name) for name in names]
        batch.validate()
        step = batch_rows(len(batch), batch.get_total_buffer_size())
        for start in range(0, len(batch), step):
            part = batch.slice(start, step)
            columns = [
                [None] * len(part) if is_opaque(field) else spell(column)
                for field, column in zip(part.schema, part.columns)
            ]
            if index:
                columns.append([str(number) for number in index[1][done : done + len(part)]])
            lines = [f"{spell_object(keys, members)}\n" for members in zip(*columns)]
            sys.stdout.buffer.write("".join(lines).encode())
            done += len(part)


try:
    convert()
    sys.stdout.buffer.flush()
except MemoryError:
    fail(FAILURE, "pyarrow ran out of memory; save the file in smaller row groups or batches")
except (pa.ArrowException, OSError, UnicodeDecodeError) as problem:
    fail(BAD_INPUT, f"pyarrow cannot read it, so it may be cut short or damaged: {problem}")
leave(0)
