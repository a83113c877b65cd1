"""METEOR, by NLTK, which matches English words, their stems and their synonyms in WordNet."""

from __future__ import annotations

from pathlib import Path

import nltk
from nltk.corpus import wordnet
from nltk.translate.meteor_score import meteor_score

nltk.data.path.insert(0, str(Path("nltk_data").resolve()))
wordnet.ensure_loaded()


def words(text: str) -> list[str]:
    """Parts punctuation from words, in a way that needs no further data."""
    return list(nltk.wordpunct_tokenize(text))


def score(output: str, reference: str | list[str]) -> float:
    """With several references, the best counts."""
    references = [reference] if isinstance(reference, str) else reference
    return float(meteor_score([words(text) for text in references], words(output)))
