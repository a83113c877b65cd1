"""Scoring files

The whole `assay score` command on all cores, beside a Python script that reads the same files and
calls the fastest peer, interpreter start-up included. The summaries are CNN/DailyMail's, repeated
to 100,000 pairs; the tables are seeded random labels and numbers. The parser's share is that of
the command's processor time which goes when the same texts come as lines instead of JSON.

Some of the commands timed on two cores take under a tenth of a second, of which start-up, on one
core, is 4 ms, so those rows lie close to their target.
"""

import itertools
import json
import os
import random
import resource
import sys

from bench import (
    Unavailable,
    assay,
    bound,
    lines,
    one_core,
    peak_megabytes,
    peer,
    race,
    run,
    side_by_side,
    speedup,
    write_lines,
    write_records,
)

PAIRS = 100_000
MILLION = 1_000_000
ROUGE = ["rouge1", "rouge2", "rougeL", "rougeLsum"]

READ_TEXT = """
predictions, references = (open(name).read().splitlines() for name in ("p.txt", "r.txt"))
"""
READ_JSON = """
rows = [json.loads(line) for line in open("pairs.jsonl")]
predictions, references = ([row[key] for row in rows] for key in ("prediction", "reference"))
"""
ROUGE_PEERS = {
    "rouge-score-rs": (
        "rouge_score_rs",
        """
from rouge_score_rs import rouge_scorer
scores = rouge_scorer.RougeScorer(names).score_batch(references, predictions)
columns = [[score[name].fmeasure for score in scores] for name in names]
""",
    ),
    "rouge-rust": (
        "fast_rouge",
        """
import fast_rouge
scores = fast_rouge.score_batch_flat(references, predictions)
columns = [getattr(scores, name + "_fmeasure") for name in names]
""",
    ),
}
MEANS = "print([sum(column) / len(column) for column in columns])"
PER_ITEM = """
with open("peer.jsonl", "w") as file:
    for index, values in enumerate(zip(*columns)):
        print(json.dumps({"id": index, **dict(zip(names, values))}), file=file)
"""

CLASSIFY = """
print([metrics.accuracy_score(table.label, table.prediction),
       metrics.f1_score(table.label, table.prediction, average="macro")])
"""
REGRESS = """
print([score(table.label, table.prediction)
       for score in (metrics.mean_absolute_error, metrics.mean_squared_error, metrics.r2_score)])
"""


def script(module, source):
    def call():
        peer(module).__name__  # noqa: B018 (skips the peer where it is absent)
        return json.loads(run(sys.executable, "-c", source))

    return call


def command(names, *arguments):
    def call():
        metrics = assay("score", *arguments, "-m", ",".join(names))["metrics"]
        return [metrics[name]["value"] for name in names]

    return call


def rouge_row(work, names, reading, arguments, target, ending=MEANS):
    """rouge-rust has no ROUGE-Lsum, and so races only where that is left out."""
    peers = {
        name: script(module, f"import json\nnames = {names}{reading}{source}{ending}")
        for name, (module, source) in ROUGE_PEERS.items()
        if name != "rouge-rust" or "rougeLsum" not in names
    }
    ours = command(names, *arguments, "--compat")
    return race(work, "command", ours, peers, count=PAIRS, unit="pairs", target=target, budget=1)


def processor_seconds(call):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(3):
        start = spent()
        call()
        times.append(spent() - start)
    return min(times)


def summary_rows():
    pairs = zip(lines("cnndm/simcls.txt"), lines("cnndm/reference.txt"), strict=True)
    pairs = list(itertools.islice(itertools.cycle(pairs), PAIRS))
    write_lines("p.txt", (prediction for prediction, _ in pairs))
    write_lines("r.txt", (reference for _, reference in pairs))
    write_records(
        "pairs.jsonl",
        (
            {"id": i, "prediction": p.replace(" . ", " .\n"), "reference": r.replace(" . ", " .\n")}
            for i, (p, r) in enumerate(pairs)
        ),
    )
    texts = ["-p", "p.txt", "-r", "r.txt"]
    for title, names in ("ROUGE-1, -2, -L, -Lsum", ROUGE), ("ROUGE-1, -2, -L", ROUGE[:3]):
        yield rouge_row(f"{title}, text files", names, READ_TEXT, texts, 4)
        yield rouge_row(f"{title}, JSON Lines", names, READ_JSON, ["pairs.jsonl"], 2)
    per_item = [*texts, "--per-item", "ours.jsonl"]
    work = "ROUGE-1, -2, -L, text files, --per-item"
    yield rouge_row(work, ROUGE[:3], READ_TEXT, per_item, 2, PER_ITEM + MEANS)

    from_text, from_json = command(ROUGE[:3], *texts), command(ROUGE[:3], "pairs.jsonl")
    share = 1 - processor_seconds(from_text) / processor_seconds(from_json)
    yield bound("JSON parser's share of ROUGE-1, -2, -L", "command", 100 * share, "%")
    yield cores_row("ROUGE, text files", ROUGE, texts)
    yield cores_row("ROUGE, JSON Lines", ROUGE, ["pairs.jsonl"])


def cores_row(work, names, arguments):
    if len(os.sched_getaffinity(0)) < 2:
        raise Unavailable("there is only one core")

    def alone():
        with one_core():
            return command(names, *arguments, "-j", 1)()

    times = side_by_side({1: alone, 2: command(names, *arguments, "-j", 2)}, budget=1.5)
    gain = times[1].seconds / times[2].seconds
    return bound(f"{work}: two cores against one", "command", gain, "x", at_least=1.8)


def write_table(path, block, copies):
    with open(path, "w") as file:
        file.write("label,prediction\n")
        file.writelines(itertools.repeat(block, copies))
    return path


def table_rows(title, make_row, names, source):
    block = "".join(make_row() for _ in range(MILLION // 10))
    calls = {}
    for millions in 1, 10:
        path = write_table(f"{millions}.csv", block, 10 * millions)
        reading = f"import pandas\nfrom sklearn import metrics\ntable = pandas.read_csv({path!r})"
        calls[millions] = command(names, path)
        peers = {"pandas + scikit-learn": script("sklearn", reading + source)}
        work = f"{title}, CSV, {millions} million rows"
        yield race(work, "command", calls[millions], peers, count=millions * MILLION, unit="rows")
    times = side_by_side(calls, budget=1.5)
    growth = times[10].seconds / times[1].seconds
    yield bound(f"{title}: 10 million rows against 1", "command", growth, "x", at_most=11)
    yield cores_row(title, names, ["1.csv"])


def memory_rows():
    for count in 200_000, 2 * MILLION:
        write_lines("p.txt", (f"the cat {i} sat on the mat" for i in range(count)))
        write_lines("r.txt", (f"a cat {i} lay on the mat" for i in range(count)))
        row = '{{"id": "q{0}", "prediction": "the cat {0} sat", "reference": "a cat {0} lay"}}'
        write_lines("rows.jsonl", map(row.format, range(count)))
        inputs = {"text files": ["-p", "p.txt", "-r", "r.txt"], "JSON with ids": ["rows.jsonl"]}
        for name, arguments in inputs.items():
            peak = peak_megabytes("assay", "score", *arguments)
            yield bound(f"Peak memory, {count:,} rows, {name}", "command", peak, "MB", at_most=64)


def one_pair_row():
    write_records("one.jsonl", [{"prediction": "the cat sat", "reference": "a cat sat down"}])
    python = os.path.realpath(sys.executable)
    times = side_by_side(
        {
            "ours": lambda: run("assay", "score", "one.jsonl"),
            "python": lambda: run(python, "-c", "import json"),
        }
    )
    peers = {'python3 -c "import json"': times["python"].seconds}
    return speedup("One pair", "command", times["ours"].seconds, peers)


def rows():
    generator = random.Random(1)

    def labels():
        label = generator.randrange(10)
        return f"{label},{label if generator.random() < 0.8 else generator.randrange(10)}\n"

    def numbers():
        value = generator.gauss(50, 10)
        return f"{value:.2f},{generator.gauss(value, 3)}\n"

    yield one_pair_row()
    yield from memory_rows()
    yield from table_rows("Accuracy and macro F1", labels, ["accuracy", "f1_macro"], CLASSIFY)
    yield from table_rows("MAE, MSE and R2", numbers, ["mae", "mse", "r2"], REGRESS)
    yield from summary_rows()
