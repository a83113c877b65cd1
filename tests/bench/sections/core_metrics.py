"""Labels, scores, rankings, numbers and vectors.

Each family is called from Python on seeded random data in memory, on all cores, at two sizes.
Our time includes the standard error, the interval and details such as curves, which the peers
leave out. pass@k races human-eval's estimator. Perplexity has no library of its own, so it races
the few lines of numpy that people write. Peers' conversions of the input to their own types are
timed, as ours are.

The silhouette of many long vectors is bound by arithmetic. assay does half of scikit-learn's
multiplications, but without fused multiply-adds, so that every processor gives the same result.
On 100 items the earth mover's distance takes a few microseconds, most of them the fixed cost of a
call: shaping the arguments, making an evaluator and building the result.
"""

import math

import numpy as np

import textmetrics
from bench import Timed, bound, peer, race, timed

sk = peer("sklearn.metrics")
pairwise = peer("sklearn.metrics.pairwise")
stats = peer("scipy.stats")
fair = peer("fairlearn.metrics")
pytrec_eval = peer("pytrec_eval")
ranx = peer("ranx")
human_eval = peer("human_eval.evaluation")

SMALL = 100
random = np.random.default_rng(0)


def ours(metrics, *columns, **roles):
    def call():
        scores = textmetrics.score(*columns, metrics=metrics, **roles)
        return [scores[name]["value"] for name in metrics]

    return call


def labels(size, classes):
    actual = random.integers(0, classes, size)
    return np.where(random.random(size) < 0.7, actual, random.integers(0, classes, size)), actual


def accuracy(size):
    predicted, actual = labels(size, 10)
    return ours(["accuracy"], predicted, actual), {
        "scikit-learn": lambda: [sk.accuracy_score(actual, predicted)]
    }


def macro_f1(size):
    predicted, actual = labels(size, 10)
    return ours(["f1_macro"], predicted, actual), {
        "scikit-learn": lambda: [sk.f1_score(actual, predicted, average="macro")]
    }


def word_kappa(size):
    words = np.array(["entailment", "neutral", "contradiction"])
    predicted, actual = (words[column].tolist() for column in labels(size, 3))
    return ours(["kappa"], predicted, actual), {
        "scikit-learn": lambda: [sk.cohen_kappa_score(actual, predicted)]
    }


def of_scores(metric, function):
    def calls(size):
        actual = random.integers(0, 2, size)
        scores = 1 / (1 + np.exp(-random.normal(actual - 0.5)))
        return ours([metric], scores, actual), {
            "scikit-learn": lambda: [getattr(sk, function)(actual, scores)]
        }

    return calls


def of_numbers(metric, name, function):
    def calls(size):
        actual = random.normal(size=size)
        predicted = actual + random.normal(size=size)
        return ours([metric], predicted, actual), {name: lambda: [function(actual, predicted)]}

    return calls


def equalized_odds(size):
    (predicted, actual), groups = labels(size, 2), random.integers(0, 4, size)
    return ours(["equalized_odds"], predicted, actual, group=groups), {
        "fairlearn": lambda: [
            fair.equalized_odds_difference(actual, predicted, sensitive_features=groups)
        ]
    }


def entropy(size):
    values = random.integers(0, 10, size)
    return ours(["entropy"], values), {
        "SciPy": lambda: [stats.entropy(np.unique(values, return_counts=True)[1], base=2)]
    }


def cosine(size):
    a, b = random.normal(size=(2, size, 384))
    return ours(["cosine_similarity"], a, b), {
        "scikit-learn": lambda: [1 - pairwise.paired_cosine_distances(a, b).mean()]
    }


def of_clusters(metric, width):
    def calls(size):
        clusters = random.integers(0, 8, size)
        points = random.normal(size=(size, width)) + random.normal(size=(8, width))[clusters]
        return ours([metric], clusters, vector=points), {
            "scikit-learn": lambda: [getattr(sk, f"{metric}_score")(points, clusters)]
        }

    return calls


def ranking(size):
    run, qrels = {}, {}
    for query in map(str, range(size)):
        documents = [f"doc{number}" for number in random.choice(10**6, 110, replace=False)]
        run[query] = dict(zip(documents, map(float, random.permutation(100)), strict=False))
        qrels[query] = {name: int(random.integers(1, 4)) for name in documents[90:]}
    metrics = ["map", "ndcg@10", "recall@100", "mrr"]

    def trec():
        names = ["map", "ndcg_cut_10", "recall_100", "recip_rank"]
        result = timed(lambda: pytrec_eval.RelevanceEvaluator(qrels, set(names)).evaluate(run))
        means = [np.mean([row[name] for row in result.value.values()]) for name in names]
        return Timed(means, result.seconds)

    def compiled_ranx():
        ranx.evaluate({"0": qrels["0"]}, {"0": run["0"]}, metrics)  # compiles it, the first time
        return timed(lambda: list(ranx.evaluate(qrels, run, metrics).values()))

    peers = {"pytrec_eval": trec, "ranx": compiled_ranx}
    return ours(metrics, list(run.values()), list(qrels.values())), peers


def pass_at_k(size):
    verdicts = random.random((size, 100)) < random.random((size, 1))
    return ours(["pass@10"], verdict=verdicts.ravel(), samples=100), {
        "human-eval": lambda: [human_eval.estimate_pass_at_k(100, verdicts.sum(axis=1), 10).mean()]
    }


def perplexity(size):
    texts = [(-random.exponential(3, random.integers(20, 400))).tolist() for _ in range(size)]
    return ours(["perplexity"], logprobs=texts), {
        "numpy": lambda: [math.exp(-np.concatenate(texts).mean())]
    }


MILLION = 1_000_000
RACES = [
    ("Ranking: MAP, nDCG@10, recall@100, MRR; 100 documents", ranking, 10, 5000),
    ("Accuracy", accuracy, SMALL, 10 * MILLION),
    ("Macro F1", macro_f1, SMALL, 10 * MILLION),
    ("Kappa, of words", word_kappa, SMALL, MILLION),
    ("ROC AUC", of_scores("roc_auc", "roc_auc_score"), SMALL, 10 * MILLION),
    ("Average precision", of_scores("pr_auc", "average_precision_score"), SMALL, MILLION),
    ("Log loss", of_scores("log_loss", "log_loss"), SMALL, MILLION),
    ("Equalized odds", equalized_odds, SMALL, 100_000),
    (
        "MAE",
        of_numbers("mae", "scikit-learn", lambda *c: sk.mean_absolute_error(*c)),
        SMALL,
        10 * MILLION,
    ),
    (
        "R-squared",
        of_numbers("r2", "scikit-learn", lambda *c: sk.r2_score(*c)),
        SMALL,
        10 * MILLION,
    ),
    ("Entropy", entropy, SMALL, 10 * MILLION),
    (
        "Earth mover's distance",
        of_numbers("emd", "SciPy", lambda *c: stats.wasserstein_distance(*c)),
        SMALL,
        MILLION,
    ),
    ("Cosine similarity, 384 dimensions", cosine, SMALL, 50_000),
    ("Silhouette, 32 dimensions", of_clusters("silhouette", 32), SMALL, 10_000),
    ("Silhouette, 768 dimensions", of_clusters("silhouette", 768), SMALL, 5000),
    ("Davies-Bouldin, 32 dimensions", of_clusters("davies_bouldin", 32), SMALL, 500_000),
    ("pass@10 of 100 samples", pass_at_k, 164, 20_000),
    ("Perplexity", perplexity, 10, 10_000),
]


def rows():
    for work, make_calls, *sizes in RACES:
        for size in sizes:
            own, peers = make_calls(size)
            yield race(f"{work}: {size:,} items", "Python", own, peers, count=size, budget=0.4)
    one = ours(["accuracy"], ["yes"], ["Yes"])
    seconds = min(timed(one).seconds for _ in range(1000))
    yield bound("Accuracy of one item, with its interval", "Python", seconds * 1e6, "µs")
