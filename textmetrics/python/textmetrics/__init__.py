"""Metrics for model outputs, each with a standard error, a 95% interval and a signature."""

from ._batch import score
from ._core import VERSION, list_metrics
from .rouge_scorer import RougeScorer, Score

__version__ = VERSION
__all__ = ["RougeScorer", "Score", "list_metrics", "score"]
