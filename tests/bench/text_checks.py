"""For parity checks of text metrics: texts that are full of what tokenisers get wrong, and a
comparison item by item."""

import random

import textmetrics
from bench import check_equal

TOLERANCE = 1e-12
TRICKY = """a an the The cat cats ran running relational skies DON'T x1 3 1,000.5 42
    internationalisations . . , , - - ' " ! ? ( ) $ % _ / & ; < &amp; &lt; &quot; &gt; <skipped>
    é É ß İ ı \u212a Σ ΟΔΟΣ σ кот КОТ достопримечательности 猫 睡 觉 鿋 ね 。 ， … ’ « € ² ٣ 𠀀 😀
    e\u0301 \u0323 한 \u1112\u1161 \u200b \0"""
PIECES = [*TRICKY.split(), "-\n", *" " * 30, *"\n\n\n\t\r\x1c\x85\xa0\u2003\u2028\u3000"]


def random_rows(seed, count, sizes=(0, 1, 3, 8, 20, 20, 60, 400), more=()):
    source = random.Random(seed)

    def text(pieces):
        return "".join(source.choices(pieces, k=source.choice(sizes)))

    for _ in range(count):
        pieces = source.sample([*PIECES, *more], source.choice([4, 12, 40]))
        yield text(pieces), [text(pieces) for _ in range(source.choice([1, 1, 2, 3]))]


def check(what, rows, names, expected, tolerance=TOLERANCE, **options):
    """`expected` maps a prediction and its references to the per-item scores in `names`."""
    metrics = [name for name in names if not name.endswith(("_precision", "_recall"))]
    columns = zip(*rows, strict=True)
    scores = textmetrics.score(*columns, metrics, per_item=True, **options)["per_item"]
    for index, row in enumerate(rows):
        own = [scores[name][index] for name in names]
        check_equal(own, expected(*row), f"{what}: {names} of {row!r}", tolerance)
    print(f"{what}: {len(rows)} rows agree")
