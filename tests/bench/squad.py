"""SQuAD 1.1's scores, from their definition. The official script is in no package."""

import re
import string
from collections import Counter

ARTICLES = re.compile(r"\b(?:a|an|the)\b")
NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def words(text):
    return ARTICLES.sub(" ", text.lower().translate(NO_PUNCTUATION)).split()


def f1(predicted, referred):
    shared = sum((Counter(predicted) & Counter(referred)).values())
    return 2 * shared / (len(predicted) + len(referred)) if shared else 0


def scores(prediction, references):
    """Exact match and F1."""
    predicted, referred = words(prediction), [words(text) for text in references]
    return float(predicted in referred), max(f1(predicted, each) for each in referred)
