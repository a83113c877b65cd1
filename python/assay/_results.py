"""What the program prints, as plain dicts and lists that also convert to data frames."""

from collections.abc import Iterable, Mapping
from typing import Any

Json = dict[str, Any]


def _frame(rows: Iterable[Mapping[str, Any]]) -> Any:
    import pandas

    return pandas.json_normalize(list(rows), max_level=1)


def _per_metric(results: Iterable[Json], *shared: str) -> Any:
    return _frame(
        {**{key: result[key] for key in shared if key in result}, "metric": name, **figures}
        for result in results
        for name, figures in result["metrics"].items()
    ).filter(regex=r"^(?!distribution\.)")


class Rows(list[Json]):
    """Samples, or prompts."""

    def to_pandas(self) -> Any:
        """A row for each. A score is a column such as `scores.exact_match`."""
        return _frame(self)


class Summary(Json):
    """One system's run of one task."""

    def to_pandas(self) -> Any:
        """A row for each metric."""
        return Summaries([self]).to_pandas()


class Summaries(list[Summary]):
    """The runs of one call."""

    def to_pandas(self) -> Any:
        """A row for each metric of each run."""
        return _per_metric(self, "task", "model", "step", "complete")


class Comparison(Json):
    """A paired test of two runs, or of two names on each of their tasks."""

    def to_pandas(self) -> Any:
        """A row for each metric of each task."""
        return _per_metric(self.get("tasks", [self]), "task")


class Leaderboard(Json):
    """The boards of a results folder."""

    def to_pandas(self) -> Any:
        """A row for each entry. Only those with the same `board` can be compared."""
        return _frame(
            {"board": number, "task": board["task"], "metric": board["metric"], **entry}
            for number, board in enumerate(self["boards"])
            for entry in board["entries"]
        )
