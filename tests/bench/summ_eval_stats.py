"""summ-eval's data statistics of texts that are split already, under assay's names."""

import importlib
import sys
from unittest.mock import MagicMock

import peers

ORDERS = range(1, 4)
KEYS = {
    "length": "summary_length",
    **{name: name for name in ("compression", "coverage", "density")},
}
KEYS |= {f"novel{n}": f"percentage_novel_{n}-gram" for n in ORDERS}
KEYS |= {f"repetition{n}": f"percentage_repeated_{n}-gram_in_summ" for n in ORDERS}


def scorer():
    """A function from a summary and its source to the values of KEYS; None where there is none."""
    # The package needs gigabytes for its other metrics. This one imports spaCy for splitting texts
    # and gin for its command line, and uses neither here.
    sys.path.append(str(peers.bare_package("summ-eval==0.892")))
    sys.modules.update(spacy=MagicMock(), gin=MagicMock(configurable=lambda kind: kind))
    module = importlib.import_module("summ_eval.data_stats_metric")
    metric = module.DataStatsMetric(n_gram=max(ORDERS), tokenize=False)

    def score(summary, source):
        found = metric.evaluate_example(summary.split(), source.split())
        return [found.get(key) for key in KEYS.values()]

    return score
