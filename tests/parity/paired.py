"""textmetrics.compare against SciPy's paired tests and sacreBLEU's, on WMT22 translations."""

import numpy as np
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest
from scipy import stats

import textmetrics
from bench import check_equal, lines

old, new = (lines(f"wmt22/de-en.Online-{name}.txt") for name in "AB")
sets = [lines(f"wmt22/de-en.ref{name}.txt") for name in "AB"]

means = ["rouge1", "rougeL", "levenshtein", "squad_f1"]
tests = textmetrics.compare(old, new, sets, [*means, "exact_match"], transposed=True, per_item=True)
for name in means:
    test = tests[name]
    theirs = stats.ttest_rel(test["per_item"]["new"], test["per_item"]["base"])
    check_equal([test["p"], *test["ci95"]], [theirs.pvalue, *theirs.confidence_interval()], name)
test = tests["exact_match"]
changes = np.subtract(test["per_item"]["new"], test["per_item"]["base"])
check_equal(test["p"], stats.binomtest(sum(changes > 0), sum(changes != 0)).pvalue, "McNemar")
print(f"paired: {len(means)} t-tests and McNemar's test equal SciPy's on {len(old)} items")

# sacreBLEU's p-values are drawn at random, so they can only be near. Its approximate randomisation
# is the one that is two-sided.
SIZES, TRIALS, NEAR = (200, 600), 10_000, 0.03
metrics = {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}
widest = 0
for size in SIZES:
    systems, references = {"old": old[:size], "new": new[:size]}, [some[:size] for some in sets]
    tests = textmetrics.compare(
        *systems.values(), references, metrics, transposed=True, compat=True
    )
    _, theirs = PairedTest(list(systems.items()), metrics, references, "ar", TRIALS)()
    del theirs["System"]
    for (name, test), (base, other) in zip(tests.items(), theirs.values(), strict=True):
        what = f"{name} on {size} items"
        check_equal([test["base"], test["new"]], [base.score, other.score], what)
        widest = max(widest, abs(test["p"] - other.p_value))
        assert widest < NEAR, f"{what}: p is {test['p']}, and sacreBLEU's is {other.p_value}"
print(f"paired: the p of BLEU, chrF and TER is within {widest:.3f} of sacreBLEU's --paired-ar")
