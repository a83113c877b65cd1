"""compare(): scores two systems as score() does, and has the library test the difference."""

from __future__ import annotations

from . import _core
from ._batch import cells, check_indexes, metric_names, score

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from typing_extensions import Unpack

    from ._types import Column, Comparison, SharedOptions, System

# What a system makes, so that two systems cannot have it in common.
OUTPUTS = (
    "predictions",
    "score",
    "verdict",
    "logprobs",
    "loglikelihoods",
    "retrieved",
    "relevance",
)
OWN = (*OUTPUTS, "vector", "samples")


def compare(
    old: System,
    new: System,
    references: Column | None = None,
    metrics: Iterable[str] | str = ("rouge1", "rouge2", "rougeL", "rougeLsum"),
    **options: Unpack[SharedOptions],
) -> dict[str, Comparison]:
    """Tests, item by item, whether `new` scores differently from `old`. Maps each metric to the
    figures of `assay compare --json`: base, new, difference, stderr, ci95, p, outcome and others.

    `old` and `new` are each a column of predictions for the same items in the same order. For a
    metric that reads other output, each is a dict of score()'s arguments: {"score": [...]}, or
    {"verdict": [...], "samples": 8}. The options are those of score(), and serve both systems;
    with per_item=True each result also holds both systems' scores for each item.
    """
    from ._progress import Meter

    names = metric_names(metrics)
    shared: dict[str, Any] = {"references": references, **options}
    systems = {"old": own_arguments("old", old), "new": own_arguments("new", new)}
    check_arguments(systems, shared, names)
    # An iterator would serve only the first system.
    shared |= {key: list(value) for key, value in shared.items() if hasattr(value, "__next__")}

    results, evaluators = [], []
    with Meter(shared.pop("progress", None)) as meter:
        for index, (side, own) in enumerate(systems.items()):
            kept: dict[str, tuple[object, int]] = {}
            report = meter.part(index, len(systems))
            try:
                results.append(score(metrics=names, progress=report, _kept=kept, **shared | own))
            except ValueError as error:
                if message := blame(side, own, str(error)):
                    raise ValueError(message) from None
                raise
            evaluators.append(kept)

    tests = {}
    for name in names:
        (base, index), (candidate, _) = (kept[name] for kept in evaluators)
        try:
            test = tests[name] = _core.compare(base, candidate, index, name)
        except _core.Refusal as refusal:
            raise ValueError(f"{name}: {refusal.args[0]}") from None
        test["signature"] = results[0][name]["signature"]
        if name in results[0].get("per_item", ()):
            before, after = (result["per_item"][name] for result in results)
            test["per_item"] = {"base": before, "new": after}
    return tests


def own_arguments(side: str, system: Any) -> dict[str, Any]:
    if not hasattr(system, "items") or hasattr(system, "__array__"):
        return {"predictions": system if hasattr(system, "iloc") else cells(side, system)}
    for key in system:
        if key not in OWN:
            raise TypeError(f"{side} has the key {key!r}; a system's own are {', '.join(OWN)}")
    return dict(system)


def check_arguments(
    systems: dict[str, dict[str, Any]], shared: dict[str, Any], names: tuple[str, ...]
) -> None:
    """Refuses what would make the test one of something other than the two systems."""
    old, new = ({key for key in own if key != "samples"} for own in systems.values())
    if old != new or not old:
        raise TypeError(f"old and new must give the same columns, not {sorted(old)}, {sorted(new)}")
    # Clusterings share their vectors, but sparsity would read those in place of the predictions.
    outputs = (*OUTPUTS, "vector") if any("sparsity" in name for name in names) else OUTPUTS
    for key, value in shared.items():
        if value is not None and key in outputs:
            raise TypeError(f"each system has its own {key}; write {example(key)}")
        if value is not None and any(key in own for own in systems.values()):
            raise TypeError(f"{key} is given both for one system and for the two")
    for key in old:
        check_indexes({side: own[key] for side, own in systems.items()})
    by_group = {metric["name"] for metric in _core.list_metrics() if "group" in metric["roles"]}
    if shared.get("group") is not None and not any(
        name.startswith("group_mean:") or name in by_group for name in names
    ):
        raise ValueError(
            "group= has no effect on these tests; ask for group_mean:METRIC, or call compare() on "
            "each group's items"
        )


def example(key: str) -> str:
    return f'compare({{"{key}": ...}}, {{"{key}": ...}}, ...)'


def blame(side: str, own: dict[str, Any], message: str) -> str | None:
    """Words an error of score() anew, if it is about one system's columns."""
    column = message.partition("=: ")[0]
    if column in OUTPUTS and column not in own:
        return f"{message}; write {example(column)}"
    if message.startswith("predictions["):
        return side + message.removeprefix("predictions")
    return (
        f"{side}: {message}"
        if message.startswith(tuple(own)) or "differ in length" in message
        else None
    )
