"""Comparisons, boards and reports

The comparison is of two WMT22 German-English systems against reference A, as whole commands that
start from the text files; sacreBLEU draws its default 1,000 bootstrap samples. The board is built
from 100 stored runs with no earlier leaderboard.json, so it includes all 4,950 paired tests. Their
outputs are the CNN/DailyMail summaries with a few words cut at a random place, and ROUGE-Lsum
ranks them.
"""

import json
import random
import sys
from pathlib import Path

from bench import assay, bound, data, lines, peer, race, run, timed, write_lines

sacrebleu = peer("sacrebleu")

MODELS, ITEMS = 100, 10_000


def paired_bleu():
    reference, base, new = (
        data(f"wmt22/de-en.{name}.txt") for name in ("refA", "Online-A", "LT22")
    )

    def ours():
        command = ["score", "-p", base, "-p", new, "-r", reference, "-m", "bleu", "--json"]
        test = json.loads(run("assay", *command).splitlines()[-1])["metrics"]["bleu"]
        return [test["base"], test["new"], test["p"] < 0.05]

    def theirs():
        command = [sys.executable, "-m", sacrebleu.__package__, reference, "-i", base, new]
        systems = json.loads(run(*command, "-m", "bleu", "--paired-bs", "-f", "json"))
        first, second = (system["BLEU"] for system in systems)
        return [first["score"], second["score"], second["p_value"] < 0.05]

    peers = {"sacreBLEU --paired-bs": theirs}
    return race("Paired comparison of BLEU", "command", ours, peers, target=50)


def store_runs():
    chance = random.Random(6)
    summaries = [text.split() for text in lines("cnndm/simcls.txt")[:ITEMS]]
    for model in range(MODELS):
        cuts = (chance.randrange(len(words)) for words in summaries)
        kept = (
            w[:cut] + w[cut + 1 + model // 10 :] for w, cut in zip(summaries, cuts, strict=True)
        )
        write_lines(f"model-{model}.txt", map(" ".join, kept))
    references = write_lines("references.txt", lines("cnndm/reference.txt")[:ITEMS])
    outputs = Path().glob("model-*.txt")
    metrics = "rougeLsum,rouge1,rouge2"
    run("assay", "run", "summarization", "-m", metrics, "--data", references, "--outputs", *outputs)


def board_seconds():
    Path("results/leaderboard.json").unlink()
    board = timed(lambda: assay("leaderboard")["boards"][0])
    assert [entry["n"] for entry in board.value["entries"]] == [ITEMS] * MODELS
    assert all(p is not None for p in board.value["p"][0][1:])
    return board.seconds


def rows():
    yield paired_bleu()
    store_runs()
    work = f"Board of {MODELS} models on {ITEMS:,} items"
    yield bound(work, "command", min(board_seconds() for _ in range(3)), "s", at_most=2)
    yield bound("Its report", "command", assay("report")["bytes"] / 1e6, "MB", at_most=20)
