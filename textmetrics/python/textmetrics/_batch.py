"""score(): shapes its arguments into columns for the library, and words its errors."""

from __future__ import annotations

from operator import index

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Literal

    from ._types import Column, Progress

ARGUMENT_NAMES = {"prediction": "predictions", "reference": "references"}
KEYWORD_ROLES = [role for role in _core.ROLES if role not in ARGUMENT_NAMES]
LARGEST_INTEGER = 2**63 - 1


def score(
    predictions: Column | None = None,
    references: Column | None = None,
    metrics: Iterable[str] | str = ("rouge1", "rouge2", "rougeL", "rougeLsum"),
    *,
    extract: Literal["auto", "none", "number", "letter", "boxed"] = "auto",
    stem: bool = False,
    compat: bool = False,
    jobs: int | None = None,
    per_item: bool = False,
    samples: int | Iterable[int] | None = None,
    positive: str | float | None = None,
    tokenizer: str | None = None,
    lowercase: bool = False,
    ter_options: Iterable[str] | str | None = None,
    min_grade: float = 1,
    transposed: bool | None = None,
    progress: Progress = None,
    _kept: dict[str, tuple[object, int]] | None = None,  # for compare(): each metric's evaluator
    **roles: Column | None,
) -> dict[str, Any]:
    """Scores columns of equal length, and maps each metric to its value, stderr, ci95 and
    signature. An undefined value is None, with a `reason`.

    A column is a list, tuple, numpy array or pandas column. A cell is a text, a number, a list
    (several references, a ranking, a vector) or a dict of numbers (grades, probabilities).

    extract: what to score of each prediction. "auto" leaves out reasoning and end tokens, unless
        `compat` is set, and "none" nothing. "number", "letter" and "boxed" find that answer in the
        prediction and in the reference. With choices=, a letter, an index from 0 and a choice's
        text are one answer.
    stem: Porter-stem ROUGE's words.
    compat: reproduce the reference tool, quirks included.
    jobs: the number of threads; all usable cores by default.
    per_item: add "per_item", which maps each score's name to a list with a value for each item.
    samples: how many consecutive rows each item has, as one number or one for each item. A
        column with one cell for each item, such as the references, serves all its samples.
    positive: the positive class, where it is not evident.
    tokenizer: BLEU's: 13a, intl, zh, char or none.
    lowercase: ignore case in BLEU and chrF.
    ter_options: any of "case_sensitive", "normalized", "no_punct" and "asian_support".
    min_grade: the lowest grade that counts as relevant.
    transposed: True where `references` has sacreBLEU's layout, a list for each set of references.
        False where it has a list for each item, and that is not evident.
    progress: True for a line on standard error, or a function that is called with the items done
        and their total, about ten times a second and at the end. An exception in it ends the call.
    roles: further columns, such as source=, score=, verdict= or logprobs=; list_metrics() says
        which a metric reads. group= adds "groups", which maps each group to its own n and metrics.

    Raises ValueError, naming the column and position, for a value that cannot be scored.
    """
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    columns = {}
    if predictions is not None:
        columns["prediction"] = cells("prediction", predictions)
    if references is not None:
        columns["reference"] = cells("reference", references)
    if roles or (hasattr(references, "iloc") and hasattr(predictions, "iloc")):
        add_roles(columns, roles)
        check_indexes({"prediction": predictions, "reference": references, **roles})
    names = tuple(metrics) if type(metrics) is list else metric_names(metrics)
    counts, origins = None, None
    if transposed:
        turn_references(columns)
    if samples is not None:
        counts = sample_counts(samples, max(map(len, columns.values()), default=0))
    referred = columns.get("reference")
    if type(referred) is tuple and referred and type(referred[0]) is not str and transposed is None:
        doubt_references(columns, counts, names)
    if counts is not None:
        origins = repeat_for_samples(columns, counts)
    rows = shared_length(columns)
    if tokenizer is not None and not isinstance(tokenizer, str):
        raise TypeError("tokenizer must be a name; RougeScorer(tokenizer=) takes one of your own")
    label = None if positive is None else str(positive)
    drops_reasoning = extract == "auto" and not compat
    if ter_options is not None and not isinstance(ter_options, str):
        ter_options = ",".join(ter_options)
    settings = (
        stem,
        compat,
        per_item,
        jobs or 0,
        label,
        tokenizer,
        lowercase,
        ter_options,
        min_grade,
        drops_reasoning,
    )
    try:
        if extract == "auto" and progress is None and _kept is None and "choices" not in columns:
            scores = _core.evaluate(names, columns, rows, counts, *settings, False, None, None)
            return lowered(scores) if lowercase else scores
        # Late, since most programs never need them.
        from ._answers import merged, readings
        from ._progress import Meter

        scores = {}
        items = rows if counts is None else len(counts)
        with Meter(progress) as meter:
            passes = list(readings(names, columns, extract, drops_reasoning))
            for number, (some, read, signature) in enumerate(passes):
                report = meter.part(number, len(passes), items)
                keeps = _kept is not None
                found = _core.evaluate(
                    some, read, rows, counts, *settings, keeps, signature, report
                )
                if _kept is not None:
                    evaluator = found.pop("evaluator")
                    _kept.update((name, (evaluator, place)) for place, name in enumerate(some))
                if report:
                    report(items)
                scores = merged(scores, found, names)
        return lowered(scores) if lowercase else scores
    except _core.Refusal as refusal:
        raise ValueError(explain(*refusal.args, origins or {})) from None


def lowered(scores: dict[str, Any]) -> dict[str, Any]:
    """Refuses lowercase=True where no metric heeded it, since a WER would seem to ignore case."""
    if not any("case:lc" in str(found.get("signature")) for found in scores.values()):
        raise ValueError(
            "lowercase=True has no effect here: it is for BLEU and chrF, and ROUGE ignores case "
            "already. For other metrics, lower-case the texts first"
        )
    return scores


def metric_names(metrics: Iterable[str] | str) -> tuple[str, ...]:
    return tuple(metrics.replace(",", " ").split() if isinstance(metrics, str) else metrics)


def add_roles(columns: dict[str, Any], roles: dict[str, Any]) -> None:
    for role, values in roles.items():
        if role not in KEYWORD_ROLES:
            from ._hints import unknown_argument

            options = [*ARGUMENT_NAMES.values(), "metrics", *(score.__kwdefaults__ or ())]
            raise TypeError(unknown_argument(role, options, KEYWORD_ROLES))
        if values is not None:
            columns[role] = cells(role, values)


def turn_references(columns: dict[str, Any]) -> None:
    from ._layout import by_item

    if "reference" not in columns:
        raise ValueError("transposed=True needs references")
    columns["reference"] = by_item(columns["reference"])


def doubt_references(columns: dict[str, Any], counts: Any, names: tuple[str, ...]) -> None:
    """Only a first cell with a reference for every item or row can be a set of sacreBLEU's."""
    predictions, first = columns.get("prediction"), columns["reference"][0]
    if type(predictions) is not tuple or not hasattr(first, "__len__"):
        return
    width = len(first) if getattr(first, "ndim", 1) else 0
    is_lone = width == len(columns["reference"]) == 1  # and so the same in both layouts
    if width and not is_lone and width in (len(predictions), len(counts or predictions)):
        from ._layout import check_layout

        check_layout(predictions, columns["reference"], counts, names)


def argument_name(role: str) -> str:
    return ARGUMENT_NAMES.get(role, role)


def cells(role: str, values: Any) -> Any:
    """A tuple of cells, or an array of numbers that the library reads in place."""
    if isinstance(values, (list, tuple)):
        return tuple(values)
    if type(values).__name__ == "ndarray" and _core.is_readable_in_place(values):
        return values
    if hasattr(values, "__array__") and getattr(values, "ndim", 1) > 0:
        return array_cells(values)
    if isinstance(values, (str, bytes, dict, set, frozenset)) or not hasattr(values, "__iter__"):
        kind = type(values).__name__
        raise TypeError(f"{argument_name(role)} must be a list with a cell a row, not {kind}")
    return tuple(values)


def array_cells(values: Any) -> Any:
    import numpy

    array = numpy.asanyarray(values)
    kind = array.dtype.kind
    # A masked array's list has None in the masked places, so that they are refused.
    if kind not in "biuf" or array.ndim > 2 or not array.size or hasattr(array, "mask"):
        return tuple(array.tolist())
    if kind == "u" and int(array.max()) > LARGEST_INTEGER:
        return tuple(array.tolist())
    array = numpy.ascontiguousarray(array, numpy.float64 if kind == "f" else numpy.int64)
    return array if array.flags.aligned else array.copy()


def sample_counts(samples: Any, rows: int) -> tuple[int, ...]:
    if not hasattr(samples, "__iter__"):
        each = index(samples)
        if each < 1 or rows % each:
            raise ValueError(f"{rows} rows do not divide into items of {each} samples")
        return (each,) * (rows // each)
    counts = tuple(map(index, samples))
    for item, count in enumerate(counts):
        if count < 1:
            raise ValueError(f"samples[{item}]: an item needs at least one sample, not {count}")
    if sum(counts) != rows:
        raise ValueError(f"samples adds up to {sum(counts)}, but there are {rows} rows")
    return counts


def repeat_for_samples(columns: dict[str, Any], counts: tuple[int, ...]) -> dict[str, list[int]]:
    """Repeats the columns that have a cell for each item. Returns, for each of them, the cell
    that each row came from."""
    roles = [role for role, column in columns.items() if len(column) == len(counts)]
    if not roles:
        return {}
    items = [item for item, count in enumerate(counts) for _ in range(count)]
    for role in roles:
        column = columns[role]
        is_tuple = isinstance(column, tuple)
        columns[role] = tuple(map(column.__getitem__, items)) if is_tuple else column[items]
    return dict.fromkeys(roles, items)


def shared_length(columns: dict[str, Any]) -> int:
    rows = None
    for column in columns.values():
        if rows is None or rows == len(column):
            rows = len(column)
            continue
        short = min(columns, key=lambda role: len(columns[role]))
        lengths = ", ".join(f"{argument_name(role)} has {len(columns[role])}" for role in columns)
        position = f"{argument_name(short)}[{len(columns[short])}]"
        raise ValueError(f"{position} is missing: the columns differ in length ({lengths})")
    return rows or 0


def check_indexes(columns: dict[str, Any]) -> None:
    """Columns are matched by position, so pandas columns must not say that they mean otherwise."""
    indexed: dict[str, Any] = {}
    for role, column in columns.items():
        labels: Any = getattr(column, "index", None)
        if not hasattr(labels, "equals"):
            continue
        for earlier, others in indexed.items():
            if are_misaligned(others, labels):
                first, second = argument_name(earlier), argument_name(role)
                raise ValueError(
                    f"the indexes of {first} and {second} are in different orders; match them by "
                    f"label with {second}.loc[{first}.index], or by position with .to_numpy()"
                )
        indexed[role] = labels


def are_misaligned(first: Any, second: Any) -> bool:
    if len(first) != len(second):  # one has a label for each sample, the other for each item
        first, second = first.unique(), second.unique()
    if first.equals(second):
        return False
    if first.nlevels != second.nlevels:
        return False
    shared = first.isin(second)
    if shared.all() and second.isin(first).all():
        return True
    # A new column's labels are only its positions, and may meet a subset's labels by chance.
    is_new = any(list(labels) == list(range(len(labels))) for labels in (first, second))
    return bool(shared.any()) and not is_new


def explain(cause: str, role: str | None, row: int, origins: dict[str, list[int]]) -> str:
    if role is None:
        return cause if row < 0 else f"row {row}: {cause}"
    if row < 0:
        return f"{argument_name(role)}=: {cause}"
    return f"{argument_name(role)}[{origins[role][row] if role in origins else row}]: {cause}"
