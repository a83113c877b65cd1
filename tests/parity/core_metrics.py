"""Seeded random cases, with ties, empty rows and absent classes, against the reference tools."""

import warnings
from collections import Counter

import fairlearn.metrics as fair
import numpy as np
import pytrec_eval
import scipy.stats
import sklearn.metrics as sk

import textmetrics
from bench import check_equal

CASES = 300
CLASS_COLUMNS = ("precision", "recall", "f1", "support")
compared = Counter()


def check(expected, *columns, tolerance=1e-9, **settings):
    """`expected` maps metrics to the reference's values, where NaN is undefined."""
    scores = textmetrics.score(*columns, metrics=list(expected), **settings)
    for name, value in expected.items():
        wanted = None if np.isnan(value) else float(value)
        check_equal(wanted, scores[name]["value"], f"{name} of {columns} {settings}", tolerance)
        compared[name.split("@")[0]] += 1
    return scores


def multiclass(random, size):
    classes = random.integers(1, 7)
    actual = random.integers(0, classes, size)
    predicted = np.where(random.random(size) < 0.5, actual, random.integers(0, classes + 1, size))
    expected = {
        "accuracy": sk.accuracy_score(actual, predicted),
        "kappa": sk.cohen_kappa_score(actual, predicted),
        "mcc": sk.matthews_corrcoef(actual, predicted),
        "baseline_accuracy": np.bincount(actual).max() / size,
    }
    for average in ("micro", "macro", "weighted"):
        values = sk.precision_recall_fscore_support(actual, predicted, average=average)
        for name, value in zip(("precision", "recall", "f1"), values, strict=False):
            expected[f"{name}_{average}"] = value
    words = [f" Class{label} " for label in predicted], [f"CLASS{label}" for label in actual]
    check(expected, *words, compat=True)
    details = check(expected, predicted, actual, compat=True)["kappa"]
    check_equal(details["confusion"]["counts"], sk.confusion_matrix(actual, predicted), "confusion")
    table = [[row[key] for row in details["classes"].values()] for key in CLASS_COLUMNS]
    check_equal(table, sk.precision_recall_fscore_support(actual, predicted), "classes")


def binary(random, size):
    actual, predicted = (random.random((2, size)) < random.random((2, 1))).astype(int)
    for compat, undefined in ((True, 0), (False, np.nan)):
        options = {"zero_division": undefined}
        expected = {
            "precision": sk.precision_score(actual, predicted, **options),
            "recall": sk.recall_score(actual, predicted, **options),
            "f1": sk.f1_score(actual, predicted, **options),
            "specificity": sk.recall_score(actual, predicted, pos_label=0, **options),
            "fpr": sk.recall_score(1 - actual, predicted, **options),
            "fnr": sk.recall_score(actual, 1 - predicted, **options),
        }
        check(expected, predicted, actual, compat=compat)


def binary_scores(random, size):
    actual = np.append(random.integers(0, 2, size), [0, 1])
    scores = np.round(random.random(size + 2), random.choice([0, 1, 2, 16]))
    precision, recall, _ = sk.precision_recall_curve(actual, scores)
    margins = 6 * scores - 3
    expected = {
        "roc_auc": sk.roc_auc_score(actual, scores),
        "pr_auc": sk.average_precision_score(actual, scores),
        "pr_auc_trapezoid": sk.auc(recall, precision),
        "log_loss": sk.log_loss(actual, scores),
        "prediction_bias": abs(scores.mean() - actual.mean()),
    }
    details = check(expected, None, actual, score=scores)["roc_auc"]
    best = np.nanmax(2 * precision * recall / (precision + recall))
    check_equal(details["best_f1"]["f1"], best, "the best F1")
    check_equal(sk.f1_score(actual, scores >= details["best_f1"]["threshold"]), best, "threshold")
    if len(scores) <= 200:
        x, y, _ = sk.roc_curve(actual, scores, drop_intermediate=False)
        check_equal([details["curve"]["x"], details["curve"]["y"]], [x, y], "the ROC curve")
    expected = {
        "hinge": sk.hinge_loss(actual, margins),
        "squared_hinge": np.mean(np.maximum(0, 1 - (2 * actual - 1) * margins) ** 2),
        "wasserstein_loss": margins[actual == 1].mean() - margins[actual == 0].mean(),
        "roc_auc": sk.roc_auc_score(actual, margins),
    }
    check(expected, margins, actual)


def class_scores(random, size):
    classes = random.integers(3, 7)
    actual = np.append(random.integers(0, classes, size), range(classes))
    weights = random.integers(0, 4, (len(actual), classes)) + np.eye(classes)[actual]
    scores = weights / weights.sum(axis=1, keepdims=True)
    expected = {
        "log_loss": sk.log_loss(actual, scores),
        "roc_auc": sk.roc_auc_score(actual, scores, multi_class="ovr"),
        "pr_auc": sk.average_precision_score(actual, scores),
        "accuracy@2": sk.top_k_accuracy_score(actual, scores, k=2),
    }
    check(expected, None, actual, score=scores)
    keyed = [{f"c{i}": row[i] for i in random.permutation(classes)} for row in scores]
    check(expected, None, [f"C{label}" for label in actual], score=keyed)


def fairness(random, size):
    groups = np.append(random.integers(0, 4, size), [0, 1])
    actual, predicted = random.integers(0, 2, (2, size + 2))
    options = {"y_true": actual, "y_pred": predicted, "sensitive_features": groups}
    expected = {
        "demographic_parity": fair.demographic_parity_difference(**options),
        "equal_opportunity": fair.equal_opportunity_difference(**options),
        "equalized_odds": fair.equalized_odds_difference(**options),
        "predictive_parity": fair.MetricFrame(metrics=sk.precision_score, **options).difference(),
    }
    check(expected, predicted, actual, group=groups, compat=True)


def regression(random, size):
    offset = random.choice([0, 1e9])
    actual = np.round(random.normal(size=size + 1), 3) + offset
    predicted = actual + np.round(random.normal(size=size + 1), 1)
    expected = {
        "mae": sk.mean_absolute_error(actual, predicted),
        "mse": sk.mean_squared_error(actual, predicted),
        "rmse": sk.root_mean_squared_error(actual, predicted),
        "l1": np.abs(actual - predicted).sum(),
        "l2": np.square(actual - predicted).sum(),
        "r2": sk.r2_score(actual, predicted),
        "pearson_r2": scipy.stats.pearsonr(actual - offset, predicted - offset).statistic ** 2,
        "emd": scipy.stats.wasserstein_distance(predicted, actual),
    }
    check(expected, predicted, actual, compat=True)


def distributions(random, size):
    labels, groups = random.integers(0, random.integers(1, 6), (2, size))
    shares = np.bincount(labels) / size
    expected = {
        "entropy": scipy.stats.entropy(shares, base=2),
        "gini": 1 - np.square(shares).sum(),
        "information_gain": sk.mutual_info_score(labels, groups) / np.log(2),
        "sparsity": np.mean(labels == 0),
    }
    check(expected, labels, group=groups)


def vectors(random, size):
    labels = np.append(random.integers(0, random.choice([2, 5, 40]), size), [0, 0, 1])
    points, others = np.round(random.normal(size=(2, size + 3, random.integers(1, 40))), 1)
    points += labels[:, None] % 3
    others[0] = 0
    centres = {label: points[labels == label].mean(axis=0) for label in set(labels)}
    distances = scipy.spatial.distance.cdist(points, points)
    expected = {
        "silhouette": sk.silhouette_score(distances, labels, metric="precomputed"),
        "inertia": np.square(points - [centres[label] for label in labels]).sum(),
    }
    check(expected, labels, vector=points)
    if points.shape[1] > 2:  # in fewer dimensions centres coincide but for rounding
        expected = {"davies_bouldin": sk.davies_bouldin_score(points, labels)}
        check(expected, labels, vector=points, tolerance=1e-6)  # scikit-learn's own precision
    cosines = sk.pairwise.cosine_similarity(points, others).diagonal()
    check({"cosine_similarity": cosines.mean()}, points, others)


def ranking(random, size):
    def documents(most):
        return [f"d{i}" for i in random.permutation(40)[: random.integers(0, most)]]

    queries = range(min(size, 20))
    run = [{name: float(random.integers(0, 6)) for name in documents(40)} for _ in queries]
    judged = [{name: int(random.integers(0, 4)) for name in ["d0", *documents(15)]} for _ in run]
    k, min_grade = random.integers(1, 30), int(random.integers(1, 3))
    names = {
        f"precision@{k}": f"P_{k}",
        f"recall@{k}": f"recall_{k}",
        f"map@{k}": f"map_cut_{k}",
        f"ndcg@{k}": f"ndcg_cut_{k}",
        f"accuracy@{k}": f"success_{k}",
        "map": "map",
        "ndcg": "ndcg",
        "mrr": "recip_rank",
        "r_precision": "Rprec",
    }
    evaluator = pytrec_eval.RelevanceEvaluator(
        {str(i): judged[i] for i in queries}, set(names.values()), relevance_level=min_grade
    )
    results = evaluator.evaluate({str(i): run[i] for i in queries if run[i]})
    ranked = [sorted(row, key=lambda name: (row[name], name), reverse=True) for row in run]
    for retrieved in (run, ranked):
        scores = textmetrics.score(retrieved, judged, names, min_grade=min_grade, per_item=True)
        for ours, theirs in names.items():
            expected = [results[str(i)][theirs] if run[i] else 0 for i in queries]
            check_equal(scores["per_item"][ours], expected, ours)
            compared[ours.split("@")[0]] += 1


def intervals(random, size):
    values = random.normal(size=size + 1)
    score = textmetrics.score(score=values, metrics="judge_score")["judge_score"]
    interval = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    if values.min() >= 0:  # the scores' own range then bounds the interval
        interval = [max(interval[0], 0), min(interval[1], 1) if values.max() <= 1 else interval[1]]
    check_equal([score["stderr"], *score["ci95"]], [scipy.stats.sem(values), *interval], "t")
    passes = values > 0
    score = textmetrics.score(verdict=passes, metrics="pass@1")["pass@1"]
    interval = scipy.stats.binomtest(passes.sum(), size + 1).proportion_ci(method="wilson")
    check_equal(score["ci95"], list(interval), "Wilson")
    compared["intervals"] += 2


warnings.simplefilter("ignore")
FAMILIES = [multiclass, binary, binary_scores, class_scores, fairness, regression]
FAMILIES += [distributions, vectors, ranking, intervals]
for family in FAMILIES:
    for seed in range(CASES // 5 if family is fairness else CASES):
        generator = np.random.default_rng(seed)
        family(generator, int(generator.choice([1, 2, 3, 8, 30, 150, 700])))
print(f"{compared.total()} values of {len(compared)} metrics equal the reference tools'")
