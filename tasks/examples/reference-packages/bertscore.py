"""BERTScore, by the bert-score package, without idf weights or rescaling.

The folder `models` holds one model, under the name that bert-score has for it: roberta-large is its
choice for English, bert-base-multilingual-cased for most other languages, and
distilbert-base-uncased is quick.
"""

from __future__ import annotations

from pathlib import Path

from bert_score import BERTScorer
from bert_score.utils import model2layers

models = [path for path in Path("models").iterdir() if path.is_dir()]
if len(models) != 1 or models[0].name not in model2layers:
    raise ValueError("`models` must hold one folder, named as bert-score names its model")
scorer = BERTScorer(model_type=str(models[0]), num_layers=model2layers[models[0].name])


def score(output: str, reference: str | list[str]) -> dict[str, float]:
    """With several references, each of the three figures is the best that any gives."""
    references = [reference] if isinstance(reference, str) else reference
    precision, recall, f1 = scorer.score([output], [references])
    return {"f1": f1.item(), "precision": precision.item(), "recall": recall.item()}
