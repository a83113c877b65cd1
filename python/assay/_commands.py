"""The program's commands as functions."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ._child import Child
from ._options import Option, Path, Table, options_of, word
from ._results import Comparison, Json, Leaderboard, Rows, Summaries, Summary
from ._rows import in_order, to_json

Result = TypeVar("Result")
Model = Callable[..., Iterable[Any]]
Run = Path | Summary | Summaries

# More items than any run has, since `show` prints only ten unless it is told otherwise.
ALL_ITEMS = 2**53
SAMPLING = ("temperature", "top_p", "max_tokens", "reasoning_tokens")


def call(
    command: str,
    words: Iterable[Any],
    options: Iterable[Option],
    gather: Callable[[list[Json]], Result],
    answer: Callable[[list[Json]], list[Any]] | None = None,
    cwd: str | None = None,
) -> Result:
    """Runs a command, and gathers the lines that it prints. `answer` stands in for the model."""
    child = Child(command, [word(each) for each in words], options, cwd)
    try:
        printed = []
        if not answer:
            child.end_input()
        for line in map(json.loads, child.lines):
            if answer and line.keys() == {"requests"}:
                child.send(to_json(answer(line["requests"])) + "\n")
            else:
                printed.append(line)
        error = child.finish()
    except BaseException:
        child.interrupt()
        raise
    if error:
        error.results = gather(printed) if printed else None
        raise error
    return gather(printed)


def _takes_requests(model: Model) -> bool:
    try:
        return "requests" in inspect.signature(model).parameters
    except ValueError:  # written in C
        return False


def _answer(model: Model, requests: list[Json]) -> list[Any]:
    prompts = [each["messages"] if "messages" in each else each["prompt"] for each in requests]
    if _takes_requests(model):
        given = model(prompts, requests=requests)
    elif any("tools" in each or "response_format" in each for each in requests):
        raise TypeError("the task has tools or a schema, so the model needs a parameter `requests`")
    else:
        given = model(prompts)
    outputs = in_order(given, "the model's outputs")
    if len(outputs) != len(requests):
        raise ValueError(f"the model returned {len(outputs)} outputs for {len(requests)} prompts")
    return outputs


def _as_endpoint(model: Model, options: dict[str, Any]) -> dict[str, Any]:
    if options.get("base_url") is not None:
        raise TypeError("a model that is a function has no `base_url`")
    name = getattr(model, "__name__", type(model).__name__).strip("<>")
    # The run must not record settings that the function was never told of.
    extra = options.get("extra_body") or {}
    if not _takes_requests(model) and isinstance(extra, Mapping):
        unseen = {key: None for key in SAMPLING if options.get(key) is None}
        options = options | {"extra_body": {**unseen, **extra}}
    return options | {"base_url": "-", "model": name}


def run(
    *tasks: Path | Iterable[Path], model: str | Model | None = None, **options: Any
) -> Summaries:
    """`assay run`: a summary for each task and system.

    `data` and `outputs` are paths, or rows in a list, a data frame or a data set; a dict gives
    several by name. `model` is a name on the server at `base_url`, or a function from a list of
    prompts to as many outputs. Other keywords are the command's options.

    Raises Incomplete or GateFailed, whose `results` has the summaries, in place of returning them.
    """
    words = [
        each for task in tasks for each in (task if isinstance(task, list | tuple) else [task])
    ]
    given = options_of(
        _as_endpoint(model, options) if callable(model) else options | {"model": model}
    )
    if model is None and options.get("name") is None:
        given = [
            (name, "outputs=", value)
            if name == "outputs" and isinstance(value, Table) and not prefix
            else (name, prefix, value)
            for name, prefix, value in given
        ]
    return call(
        "run",
        words,
        given,
        lambda lines: Summaries(Summary(line) for line in lines if "variants" not in line),
        (lambda requests: _answer(model, requests)) if callable(model) else None,
    )


def compare(base: Run, new: Run, **options: Any) -> Comparison:
    """`assay compare`. Each is a summary, a run folder or "TASK/NAME"; or both are names."""
    return call("compare", [base, new], options_of(options), lambda lines: Comparison(*lines))


def leaderboard(**options: Any) -> Leaderboard:
    """`assay leaderboard`."""
    return call("leaderboard", [], options_of(options), lambda lines: Leaderboard(*lines))


def samples(run: Run, **options: Any) -> Rows:
    """`assay show`: a run's samples, worst item first; all of them unless there is a `limit`."""
    return call("show", [run], options_of({"limit": ALL_ITEMS} | options), Rows)
