"""Metrics for model outputs, each with a standard error, a 95% interval and a signature."""

from ._batch import score
from ._core import VERSION, list_metrics
from ._paired import compare
from .rouge_scorer import RougeScorer, Score

__version__ = VERSION
__all__ = ["RougeScorer", "Score", "compare", "list_metrics", "score"]

TYPE_CHECKING = False
if not TYPE_CHECKING:  # a type checker would take it to mean that every name exists

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        from ._hints import unknown_function

        raise AttributeError(unknown_function(name))
