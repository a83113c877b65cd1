"""What to write, for users of rouge-score, evaluate, sacreBLEU, jiwer or scikit-learn."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Names, and the hint that each of them gets.
ARGUMENTS = [
    (
        "hyps hyp hypotheses hypothesis sys_stream prediction preds candidates outputs y_pred",
        "write predictions=",
    ),
    (
        "reference ref target targets truth labels answers y_true",
        "write references=, with a text or a list of texts for each prediction",
    ),
    (
        "refs ref_streams",
        "write references=, with transposed=True if they are in sacreBLEU's layout",
    ),
    ("rouge_types rouge_keys metric", 'write metrics=, as in metrics=["rouge1", "rougeL"]'),
    ("use_stemmer stemmer", "write stem=True"),
    (
        "use_aggregator aggregate",
        "the mean and its interval are always given; add per_item=True for each item's score",
    ),
    ("tokenize tok", 'write tokenizer=, as in tokenizer="zh"'),
    ("lc lower", "write lowercase=True"),
    (
        "case_sensitive normalized no_punct asian_support ignore_punct support_zh_ja_chars",
        'name TER\'s options in a list, as in ter_options=["normalized", "asian_support"]',
    ),
    ("sources srcs article articles document documents input_text input_texts", "write source="),
    ("trg_lang", 'leave it out for Chinese, which is recognised, or write tokenizer="zh"'),
    (
        "split_summaries",
        "leave it out: ROUGE-Lsum finds sentences itself, or at newlines with compat=True",
    ),
    (
        "smooth_method smooth_value smooth",
        'BLEU always has sacreBLEU\'s default smoothing, smooth_method="exp"',
    ),
    (
        "max_order max_ngram_order weights",
        "BLEU always counts up to 4 words; rouge1 to rouge9 give the precision of one order",
    ),
    (
        "effective_order use_effective_order",
        "leave it out: one item's BLEU has effective order, and the corpus's has not",
    ),
    ("force", "leave it out: tokenised texts draw no warning"),
    ("word_order", 'write metrics="chrf++" for word_order=2, and "chrf" for 0'),
    (
        "char_order beta whitespace remove_whitespace eps_smoothing",
        "chrF always has sacreBLEU's defaults: char_order=6, beta=2 and no whitespace",
    ),
    (
        "n_bootstrap n_samples confidence_interval paired_bs paired_ar test_type seed",
        "leave it out: intervals are always given, and compare() tests two systems",
    ),
    (
        "ignore_case ignore_punctuation ignore_numbers regexes_to_ignore",
        "exact_match is exact; accuracy ignores case, and squad_em punctuation too",
    ),
    ("average", "put it in the metric's name, as in f1_macro, f1_micro or f1_weighted"),
    ("k", "put it in the metric's name, as in pass@10 or ndcg@10"),
    ("pos_label", "write positive="),
    ("y_score prediction_scores", "write score="),
    ("n_jobs num_workers workers num_proc", "write jobs="),
    ("verbose show_progress progress_bar", "write progress=True"),
]
FUNCTIONS = [
    (
        "corpus_bleu sentence_bleu raw_corpus_bleu BLEU bleu",
        'score(predictions, references, "bleu")',
    ),
    ("corpus_chrf sentence_chrf CHRF chrf", 'score(predictions, references, "chrf")'),
    ("corpus_ter sentence_ter TER ter", 'score(predictions, references, "ter")'),
    ("wer process_words", 'score(predictions, references, "wer")'),
    ("cer process_characters", 'score(predictions, references, "cer")'),
    ("load compute combine evaluate corpus_score", "score(predictions, references, metrics)"),
    (
        "scoring BootstrapAggregator",
        "score(predictions, references), which gives means and intervals",
    ),
    ("PairedTest significance", "compare(old, new, references, metrics)"),
]


def hint_for(name: str, hints: list[tuple[str, str]]) -> str | None:
    return next((hint for names, hint in hints if name in names.split()), None)


def unknown_argument(name: str, options: Iterable[str], columns: list[str]) -> str:
    from difflib import get_close_matches

    hint = hint_for(name, ARGUMENTS)
    if not hint and (near := get_close_matches(name, [*options, *columns], 1, 0.75)):
        hint = f"did you mean {near[0]}=?"
    return (
        f"there is no argument {name!r}; {hint or 'the further columns are ' + ', '.join(columns)}"
    )


def unknown_function(name: str) -> str:
    hint = hint_for(name, FUNCTIONS)
    missing = f"module 'textmetrics' has no attribute {name!r}"
    return f"{missing}; write textmetrics.{hint}" if hint else missing
