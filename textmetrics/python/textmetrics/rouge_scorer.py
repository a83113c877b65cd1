"""The interface of rouge-score's module of this name."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ._types import Score, Text, Tokenizer
else:
    from collections import namedtuple

    Score = namedtuple("Score", ["precision", "recall", "fmeasure"])

__all__ = ["RougeScorer", "Score"]


class RougeScorer:
    """Scores one prediction at a time. For many, textmetrics.score() is faster.

    By default words are found in any script, and sentences end at sentence ends as well as at
    newlines, and a model's reasoning is not scored. With `compat=True` every value is
    rouge-score's. With that, or with a `tokenizer` of your own, sentences end at newlines, or where
    NLTK says if `split_summaries` is set.
    """

    def __init__(
        self,
        rouge_types: Iterable[str],
        use_stemmer: bool = False,
        split_summaries: bool = False,
        tokenizer: Tokenizer | None = None,
        *,
        compat: bool = False,
    ) -> None:
        self.rouge_types = [rouge_types] if isinstance(rouge_types, str) else list(rouge_types)
        self._arguments = (self.rouge_types, use_stemmer, split_summaries, tokenizer, compat)
        self._tokenizer = tokenizer
        self._split_with_nltk = split_summaries and (compat or tokenizer is not None)
        self._rewrites = tokenizer is not None or self._split_with_nltk
        self._drops_reasoning = not compat
        if tokenizer is not None:
            use_stemmer, compat = False, True
        names = tuple(dict.fromkeys(self.rouge_types))
        try:
            self._native = _core.PairScorer(names, use_stemmer, compat, Score)
        except _core.Refusal as refusal:
            raise ValueError(refusal.args[0]) from None

    def score(self, target: Text | list[Text], prediction: Text) -> dict[str, Score]:
        """Maps each ROUGE type to its precision, recall and fmeasure."""
        try:
            if not self._rewrites:
                return self._native.score(prediction, target)
            targets = target if isinstance(target, list) else [target]
            return self._score_rewritten([as_str(text) for text in (prediction, *targets)])
        except _core.Refusal as refusal:
            cause, role, _ = refusal.args
            name = "prediction" if role == "prediction" else "target"
            raise ValueError(f"{name}: {cause}") from None

    def score_multi(self, targets: Iterable[Text], prediction: Text) -> dict[str, Score]:
        """Keeps, for each ROUGE type, the score of the target with the highest fmeasure."""
        if isinstance(targets, (str, bytes)):
            raise TypeError("targets must be a list of texts; score() takes a single one")
        return self.score(list(targets), prediction)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._arguments

    def __setstate__(self, arguments: tuple[Any, ...]) -> None:
        RougeScorer.__init__(self, *arguments[:-1], compat=arguments[-1])

    def _score_rewritten(self, texts: list[str]) -> dict[str, Score]:
        """A tokenizer can cut a sentence otherwise than it cuts the whole text, so the types that
        read sentences are scored apart."""
        if self._drops_reasoning:
            prediction, *answers = map(_core.without_reasoning, texts)
            targets = zip(answers, texts[1:], strict=True)
            texts = [prediction, *(answer or whole for answer, whole in targets)]
        scores = self._score_pieces([[text] for text in texts])
        if by_sentence := [name for name in scores if name in ("rougeLsum", "rougeLmean")]:
            split = self._score_pieces([self._sentences(text) for text in texts])
            scores.update((name, split[name]) for name in by_sentence)
        return scores

    def _score_pieces(self, texts: Sequence[list[str]]) -> dict[str, Score]:
        """Puts each piece on a line. A tokenizer's tokens are replaced by numbers, which the
        library reads as they stand."""
        numbers: dict[Any, str] = {}

        def line(piece: str) -> str:
            if self._tokenizer is None:
                return piece.replace("\n", " ")
            tokens = self._tokenizer.tokenize(piece)
            return " ".join(numbers.setdefault(token, str(len(numbers))) for token in tokens)

        prediction, *targets = ("\n".join(map(line, pieces)) for pieces in texts)
        return self._native.score(prediction, targets)

    def _sentences(self, text: str) -> list[str]:
        if not self._split_with_nltk:
            return [line for line in text.split("\n") if line]
        import nltk

        return list(nltk.sent_tokenize(text))


def as_str(text: Text) -> str:
    if isinstance(text, bytes):
        return text.decode()
    if not isinstance(text, str):
        raise ValueError(f"expected a text, not {text!r}")
    return text
