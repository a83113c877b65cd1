"""The example scorers of BERTScore and METEOR, confined, against their packages called directly.

It downloads distilbert-base-uncased, and needs NLTK_DATA to name a folder that holds WordNet.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import peers
from bench import SOURCE, Unavailable, assay, check_equal, run, write_records

FETCH = """
import shutil
from huggingface_hub import snapshot_download
files = ["*.json", "*.txt", "*.safetensors"]
cached = snapshot_download("distilbert/distilbert-base-uncased", allow_patterns=files)
shutil.copytree(cached, "task/models/distilbert-base-uncased")
"""
DIRECTLY = """
import json, bert_score, nltk
from nltk.translate.meteor_score import meteor_score
nltk.data.path.insert(0, "task/nltk_data")
rows = [json.loads(line) for line in open("rows.jsonl")]
outputs, references = [row["output"] for row in rows], [row["references"] for row in rows]
model = "task/models/distilbert-base-uncased"
figures = bert_score.score(outputs, references, model_type=model, num_layers=5)
columns = [each.tolist() for each in figures]
words = nltk.wordpunct_tokenize
columns.append([meteor_score(map(words, r), words(o)) for o, r in zip(outputs, references)])
print(json.dumps(list(zip(*columns))))
"""
NAMES = ["bertscore.precision", "bertscore.recall", "bertscore.f1", "meteor"]
EXAMPLES = SOURCE / "tasks/examples"


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def rows():
    """The example's summaries; then several references, an empty output and one in Russian."""
    items = {item["id"]: item for item in read(EXAMPLES / "summaries/items.jsonl")}
    for path in sorted((EXAMPLES / "summaries/outputs").iterdir()):
        for row in read(path):
            yield row["prediction"], [items[row["id"]]["reference"]]
    yield "The automobile halted.", ["The car stopped.", "A bus was late."]
    yield "", ["The car stopped."]
    yield "Машина остановилась.", ["Машина стоит."]


def all_but_wordnet(folder, names):
    return set(names) - {"wordnet", "wordnet.zip"} if Path(folder).name == "corpora" else ()


def main():
    corpora = Path(os.environ.get("NLTK_DATA", Path.home() / "nltk_data"), "corpora")
    if not any(corpora.glob("wordnet*")):
        raise Unavailable("WordNet is not installed: python -m nltk.downloader wordnet")
    python = peers.environment("neural") / "python"
    shutil.copytree(EXAMPLES / "reference-packages", "task")
    shutil.copytree(corpora, "task/nltk_data/corpora", ignore=all_but_wordnet)
    run(python, "-c", FETCH)
    given = [
        {"id": i, "document": "", "output": o, "references": r} for i, (o, r) in enumerate(rows())
    ]
    write_records("rows.jsonl", given)
    summary = assay(
        "run",
        "task/task.yaml",
        "--data",
        "rows.jsonl",
        "--outputs",
        "rows.jsonl",
        "--python",
        python,
        "--per-item",
        "scores.jsonl",
        "--jobs",
        1,
    )
    assert summary["complete"]
    ours = [[row[name] for name in NAMES] for row in read(Path("scores.jsonl"))]
    # BERTScore is in single precision, and a batch's padding changes its last digits.
    check_equal(ours, json.loads(run(python, "-c", DIRECTLY)), str(NAMES), 1e-5)
    print(f"BERTScore and METEOR of {len(given)} outputs equal the packages' own")


try:
    main()
except Unavailable as cause:
    print(f"skipped: {cause}", file=sys.stderr)
