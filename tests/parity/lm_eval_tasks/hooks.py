"""The Python of the tasks `hooked` and `mixed`."""

from lm_eval.api.instance import Instance
from lm_eval.api.task import ConfigurableTask


def shuffled(documents):
    return documents.shuffle(seed=3).filter(lambda doc: "red" not in doc["choices"])


def prompt(doc):
    return f"Repeat: {doc['text'].upper() if doc['label'] else doc['text']}\n"


def mark(doc, results):
    kept = [word in results[0].lower().split() for word in doc["text"].split()]
    marks = {"words_kept": kept, "words_lost": kept.count(False), "length": len(results[0])}
    return marks | ({"short_and_right": all(kept)} if len(kept) < 8 else {})


def share(lists):
    return sum(map(sum, lists)) / sum(map(len, lists))


class Mixed(ConfigurableTask):
    """Asks for a text and for a log-likelihood, as lm-eval's SQuAD does."""

    def __init__(self, config):
        super().__init__(config={key: config[key] for key in config if key != "class"})

    def construct_requests(self, doc, ctx, metadata, **_):
        return [
            Instance("generate_until", doc, (ctx, {"until": ["\n"]}), 0, metadata),
            Instance("loglikelihood", doc, (ctx, "no idea"), 1, metadata),
        ]

    def process_results(self, doc, results):
        return {"copied": results[0] == doc["text"], "doubt": results[1][0]}
