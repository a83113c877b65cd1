"""sacreBLEU takes a list for each set of references, where score() takes one for each prediction.
The lengths tell the two apart, except where there are as many sets as predictions."""

from __future__ import annotations

import sys
import warnings
from itertools import accumulate, chain, islice, permutations

from ._cells import listed, members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SACREBLEU_METRICS = ("bleu", "brevity_penalty", "length_ratio", "chrf", "ter")
TEXT_METRICS = (*SACREBLEU_METRICS, "rouge", "wer", "cer", "lev", "edit", "osa")
CLEAR_LEAD = 5  # in points of chrF
MOST_PAIRS_TRIED = 1000
MOST_TRIED_OF_AN_ITEM = 4


def is_ordered(cell: Any) -> bool:
    return members(cell) is not None and not isinstance(cell, (set, frozenset))


def by_item(sets: Any) -> tuple[Any, ...]:
    """sacreBLEU's references in our layout. There None stands where an item has fewer."""
    sets = listed(sets)
    for place, some in enumerate(sets):
        if not is_ordered(some):
            raise ValueError(
                f"references[{place}]: with transposed=True it must be a list with a reference for "
                "every prediction"
            )
        if len(some) != len(sets[0]):
            raise ValueError(
                f"references[{place}] has {len(some)} references, and references[0] has "
                f"{len(sets[0])}; put None where an item has fewer"
            )
    return tuple([text for text in item if text is not None] for item in zip(*sets, strict=True))


def check_layout(
    predictions: Any, references: tuple[Any, ...], counts: Any, names: tuple[str, ...]
) -> None:
    """Refuses lists of references that seem to be sacreBLEU's. Where they can be read both ways,
    the right way is that in which an item's texts resemble each other. Its references do so however
    poor the prediction is."""
    width = len(references[0])
    if not all(is_ordered(some) and len(some) == width for some in references):
        return
    if counts is None or sum(counts) != len(predictions):
        counts = (1,) * len(predictions)
    if len(references) not in (len(predictions), len(counts)):
        raise ValueError(
            f"references has {len(references)} lists for {width} predictions; for sacreBLEU's "
            "layout, a list for each set of references, pass transposed=True"
        )
    if not any(part.startswith(TEXT_METRICS) for name in names for part in str(name).split(":")):
        return
    firsts = [0, *accumulate(counts)][:-1]  # of each item's rows
    given, turned = (
        of_items(layout, firsts, counts) for layout in (references, by_item(references))
    )
    if turned is None:
        return
    outputs = [predictions[row] for row in firsts]
    lead = -CLEAR_LEAD if given is None else lead_in_chrf(outputs, given, turned)
    if lead is None or lead >= CLEAR_LEAD:
        return
    doubt = (
        f"references has {len(references)} lists of {width} texts, which can be read in two ways; "
        "pass transposed=True if each list has a reference for every prediction, as for sacreBLEU, "
        "or transposed=False if it has those of one prediction"
    )
    if lead <= -CLEAR_LEAD:
        raise ValueError(doubt)
    warnings.warn(f"{doubt}, as was assumed", stacklevel=callers_level())


def callers_level() -> int:
    """The `stacklevel` of the first frame outside this package."""
    level = 1
    while sys._getframe(level).f_globals.get("__package__") == __package__:
        level += 1
    return level


def of_items(layout: Any, firsts: list[int], counts: Any) -> Any:
    """Each item's references, or None if the samples of one would have different ones."""
    if len(layout) == len(counts):
        return layout
    for first, count in zip(firsts, counts, strict=True):
        if any(list(some) != list(layout[first]) for some in layout[first : first + count]):
            return None
    return [layout[first] for first in firsts]


def lead_in_chrf(outputs: list[Any], given: Any, turned: Any) -> float | None:
    """How much more alike an item's texts are in `given` than in `turned`. None where the two
    agree, or where not all are texts."""
    from ._batch import score

    if not all(isinstance(text, (str, bytes)) for text in chain(outputs, *given)):
        return None
    if all(set(ours) == set(theirs) for ours, theirs in zip(given, turned, strict=True)):
        return None
    means = []
    for layout in (given, turned):
        pairs = chain.from_iterable(
            permutations((output, *islice(item, MOST_TRIED_OF_AN_ITEM)), 2)
            for output, item in zip(outputs, layout, strict=True)
        )
        firsts, seconds = zip(*islice(pairs, MOST_PAIRS_TRIED), strict=True)
        try:
            scores = score(firsts, seconds, "chrf", per_item=True)["per_item"]["chrf"]
        except ValueError:
            return None  # scoring will name the text at fault
        means.append(sum(scores) / len(scores))
    return float(means[0] - means[1])
