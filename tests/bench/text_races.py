"""The text metrics and their peers, as calls on the same texts that return the same value.

Each `*_calls` function takes predictions and a list of references for each, and returns our call
and a dict of the peers'. Peers that cannot take several references are given each in turn.
"""

import itertools
import os
import time
from statistics import fmean

import textmetrics
from bench import Timed, Unavailable, peer

bleuscore = peer("bleuscore")
fast_rouge = peer("fast_rouge")
fastchrf = peer("fastchrf")
jiwer = peer("jiwer")
rapidfuzz = peer("rapidfuzz")
rouge_score = peer("rouge_score.rouge_scorer")
rouge_score_rs = peer("rouge_score_rs.rouge_scorer")
sacrebleu = peer("sacrebleu")
werx = peer("werx")

PATHS = {"avx512": "AVX-512", "avx2": "AVX2", "portable": "portable"}
paddings = itertools.count(1)


def copied(texts, padding=""):
    """New strings, since Python keeps a string's UTF-8 form once it has been asked for it."""
    return [
        copied(text, padding) if isinstance(text, list) else (text + padding).encode().decode()
        for text in texts
    ]


def on_new(work, *columns, uncached=False):
    """A call that times `work` on new copies of the columns. `uncached` ends the texts in spaces
    that they have not had before, for a peer that remembers the lines it has tokenised."""

    def call():
        padding = " " * next(paddings) if uncached else ""
        arguments = [copied(column, padding) for column in columns]
        start = time.perf_counter()
        value = work(*arguments)
        return Timed(value, time.perf_counter() - start)

    return call


def on_path(path, call):
    def forced():
        os.environ["ASSAY_ISA"] = path
        try:
            return call()
        except ValueError as error:
            if "ASSAY_ISA" in str(error):
                raise Unavailable(f"this processor has no {PATHS[path]}") from None
            raise
        finally:
            del os.environ["ASSAY_ISA"]

    return forced


def ours(predictions, references, metrics, **options):
    def score(*columns):
        result = textmetrics.score(*columns, metrics, jobs=1, **options)
        if "per_item" in result:
            return [fmean(result["per_item"][name]) for name in metrics]
        return [result[name]["value"] for name in metrics]

    single = len(references[0]) == 1
    return on_new(score, predictions, [row[0] for row in references] if single else references)


def flattened(predictions, references):
    pairs = [(p, r) for p, row in zip(predictions, references, strict=True) for r in row]
    return zip(*pairs, strict=True)


def mean_of_best(values, references, best):
    each = len(references[0])
    if each == 1:
        return fmean(values)
    return fmean(best(values[i : i + each]) for i in range(0, len(values), each))


def rouge_calls(predictions, references, metrics, *, stem=False, tokenizer=None, original=False):
    """`tokenizer` names one of rouge-score-rs's for other scripts, and goes with our default."""

    def means(scores):
        return [fmean([score[name].fmeasure for score in scores]) for name in metrics]

    def by_rouge_score(predicted, referred):
        scorer = rouge_score.RougeScorer(metrics, stem)
        return means(list(map(scorer.score_multi, referred, predicted)))

    def rs_scorer():
        chosen = tokenizer and getattr(peer("rouge_score_rs.tokenizers"), tokenizer)()
        return rouge_score_rs.RougeScorer(metrics, stem, tokenizer=chosen)

    def by_rs_batch(predicted, referred):
        return means(rs_scorer().score_batch(referred, predicted))

    def by_rs_multi(predicted, referred):
        return means(list(map(rs_scorer().score_multi, referred, predicted)))

    def by_rouge_rust(predicted, referred):
        scores = fast_rouge.score_batch_flat(referred, predicted)
        columns = [getattr(scores, f"{name}_fmeasure") for name in metrics]
        return [mean_of_best(column, references, max) for column in columns]

    own = ours(predictions, references, metrics, stem=stem, compat=not tokenizer)
    if original:
        return own, {"rouge-score": on_new(by_rouge_score, predictions, references)}
    pairs = list(flattened(predictions, references))
    if len(references[0]) == 1:
        peers = {"rouge-score-rs": on_new(by_rs_batch, *pairs)}
    else:
        peers = {"rouge-score-rs": on_new(by_rs_multi, predictions, references)}
    if not stem and not tokenizer and "rougeLsum" not in metrics:
        peers["rouge-rust"] = on_new(by_rouge_rust, *pairs)
    return own, peers


def distance_calls(predictions, references, metric="levenshtein"):
    def by_rapidfuzz(predicted, referred):
        kind = rapidfuzz.distance.OSA if metric == "osa" else rapidfuzz.distance.Levenshtein
        distances = rapidfuzz.process.cpdist(predicted, referred, scorer=kind.distance, workers=1)
        return [distances.reshape(len(predictions), -1).min(axis=1).mean()]

    peers = {"rapidfuzz": on_new(by_rapidfuzz, *flattened(predictions, references))}
    return ours(predictions, references, [metric]), peers


def wer_calls(predictions, references):
    """No peer takes several references, so each pair is a row. The peers disagree on unusual
    spaces, so those become plain ones."""
    columns = flattened(predictions, references)
    predicted, referred = ([" ".join(text.split()) for text in texts] for texts in columns)
    return ours(predicted, [[text] for text in referred], ["wer"]), {
        "jiwer": on_new(lambda p, r: [jiwer.wer(r, p)], predicted, referred),
        "werx": on_new(lambda p, r: [werx.wer(r, p)], predicted, referred),
    }


def sacrebleu_call(predictions, references, kind, **options):
    """Its caches belong to the metric object, so each call makes a new one."""

    def score(predicted, *streams):
        return [getattr(sacrebleu, kind)(**options).corpus_score(predicted, streams).score]

    return {"sacreBLEU": on_new(score, predictions, *zip(*references, strict=True))}


def bleu_calls(predictions, references, *, chinese=False, original=False):
    def by_bleuscore(predicted, referred):
        return [100 * bleuscore.compute(referred, predicted, ref_len_method="closest")["bleu"]]

    if chinese or original:
        tokenizer = "zh" if chinese else "13a"
        peers = sacrebleu_call(predictions, references, "BLEU", tokenize=tokenizer, force=True)
    else:
        peers = {"bleuscore": on_new(by_bleuscore, predictions, references, uncached=True)}
    return ours(predictions, references, ["bleu"]), peers


def chrf_calls(predictions, references, *, words=False, original=False):
    """fastchrf has no corpus score, so against it we return the mean of the items' scores."""

    def by_fastchrf(predicted, referred):
        return [fmean([max(row[0]) for row in fastchrf.pairwise_chrf(predicted, referred)])]

    if words or original:
        peers = sacrebleu_call(predictions, references, "CHRF", word_order=2 if words else 0)
        return ours(predictions, references, ["chrf++" if words else "chrf"]), peers
    peers = {"fastchrf": on_new(by_fastchrf, [[text] for text in predictions], references)}
    return ours(predictions, references, ["chrf"], per_item=True), peers
