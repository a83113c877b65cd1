"""Length, repetition and the metrics against a source, beside summ-eval, item by item."""

import random

import summ_eval_stats
import textmetrics
from bench import Unavailable, check_equal
from text_checks import random_rows
from text_inputs import summaries_of_sources


def check(what, rows, expected):
    summaries, sources = zip(*rows, strict=True)
    names = list(summ_eval_stats.KEYS)
    ours = textmetrics.score(summaries, None, names, source=sources, compat=True, per_item=True)
    for index, row in enumerate(rows):
        own = [ours["per_item"][name][index] for name in names]
        check_equal(own, expected(*row), f"{what}: {names} of {row!r}", 1e-12)
    print(f"{what}: {len(rows)} rows agree")


def few_words(seed, count):
    """So few that matches overlap, and the published search misses some of the longest."""
    source = random.Random(seed)
    for _ in range(count):
        words = "abAcd"[: source.randint(1, 5)]
        yield [" ".join(source.choices(words, k=source.randint(0, 60))) for _ in range(2)]


try:
    summ_eval = summ_eval_stats.scorer()
    check("few words", list(few_words(1, 4000)), summ_eval)
    check("random texts", [(p, r[0]) for p, r in random_rows(2, 3000)], summ_eval)
    check("CNN/DailyMail", list(zip(*summaries_of_sources(2000), strict=True)), summ_eval)
except Unavailable as cause:
    print(f"skipped: {cause}")
