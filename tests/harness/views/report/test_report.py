"""Drives the report in headless Chromium."""

import json

import pytest
from browser import PROGRAM, Browser

pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs Chromium")

HOSTILE = [
    "</script><script>window.owned = 1</script>",
    '<img src="x" onerror="window.owned = 1">',
    "<!--<script>",
    '"><svg onload="window.owned = 1">',
    "{{data}} {{script hashes}} \u2028 &lt; \\u003c",
]
HOSTILE_NAME = "<b onclick='window.owned = 1'>x"
WORDS = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def report(tmp_path, build, run, browser):
    """Scores each model's outputs on the items, and opens the report of all runs so far."""

    def report(items, outputs, metrics, task="trial", private=False, **view):
        data = write_rows(tmp_path / f"{task}.jsonl", items)
        spec = {"name": task, "data": data.name, "prompt": "{{id}}?", "metrics": metrics}
        spec["private"] = private
        write_rows(
            tmp_path / "task.json", [spec | {"group": "topic"} if "topic" in items[0] else spec]
        )
        for name, rows in outputs.items():
            write_rows(tmp_path / "outputs.jsonl", rows)
            command = ["run", "task.json", "--outputs", "outputs.jsonl", "--name", name]
            run(build / "assay", *command, cwd=tmp_path)
        run(build / "assay", "report", cwd=tmp_path)
        browser.open((tmp_path / "results/report.html").as_uri(), **view)

    yield report
    assert not browser.reported("Runtime.exceptionThrown")
    assert not browser.reported("Log.entryAdded")
    assert len(browser.reported("Network.requestWillBeSent")) == 1


def summaries(count=12):
    """`full` copies each reference, `half` has its first half, and `none` nothing of it."""
    items = [
        {"id": f"item-{i}", "reference": f"{' '.join(WORDS[:5])} n{i}", "topic": WORDS[i % 2]}
        for i in range(count)
    ]

    def outputs(text):
        return [{"id": item["id"], "output": text(i, item)} for i, item in enumerate(items)]

    return items, {
        "none": outputs(lambda i, _: "zulu" if i else ""),
        "full": outputs(lambda i, item: item["reference"] if i != 3 else "delta zulu"),
        "half": outputs(lambda i, _: "Alpha bravo, zulu echo" + " zulu" * (i % 3)),
    }


def choose(browser, label, text):
    browser.evaluate(
        f"{{ const select = document.querySelector('select[name={json.dumps(label)}]');"
        f"select.value = {json.dumps(text)}; select.dispatchEvent(new Event('change')); }}"
    )


def test_boards_sort_by_keyboard(report, browser):
    report(*summaries(), ["rouge1", "levenshtein"])
    models = "[aria-label=Ranking] td.model b"
    assert browser.texts(models) == ["full", "half", "none"]
    assert len(browser.texts("[aria-label=Ranking] .interval .range")) == 3
    browser.focus("[aria-label=Ranking] th.model button")
    browser.press("Tab")
    browser.press("Enter")
    browser.press("Enter")
    assert browser.texts(models) == ["none", "half", "full"]
    assert browser.texts("[aria-label=Ranking] [aria-sort=ascending]") == ["rouge1"]
    assert len(browser.texts(".matrix tbody tr:first-child .win")) == 2
    assert browser.texts("[aria-label=Groups] th.group") == ["alpha6 items", "bravo6 items"]
    assert browser.texts("[aria-label=Outcomes] tbody tr:last-child .number") == ["11", "1"]
    assert len(browser.texts(".histogram")) == 3


def test_items_are_filtered_searched_and_set_side_by_side(report, browser):
    report(*summaries(), ["rouge1"])
    listed = ".item-list li span:first-child"
    assert len(browser.texts(listed)) == 12
    assert browser.texts(".side header b") == ["full", "half"]
    assert browser.texts(".side:last-child mark.phrase") == ["Alpha bravo"]
    assert browser.texts(".side:last-child mark:not(.phrase)") == ["echo"]
    browser.focus(".item-list")
    for key, shown in ("ArrowDown", "item-1"), ("End", "item-11"), ("ArrowUp", "item-10"):
        browser.press(key)
        assert browser.texts(".item h3") == [shown]
    choose(browser, "Show", "B did better than A")
    assert browser.texts(listed) == ["item-3"]
    choose(browser, "Show", "All items")
    choose(browser, "Order", "A's worst first")
    assert browser.texts(".item h3") == ["item-3"]
    choose(browser, "Model B", "none")
    assert browser.texts(".side header b") == ["full", "none"]
    browser.focus("input[type=search]")
    browser.type("N7")
    assert browser.texts(listed) == ["item-7"]
    browser.type(" and nothing else")
    assert browser.texts(".item") == ["No item matches."]


def test_markup_and_script_stay_text(report, browser):
    items = [{"id": text, "reference": text, "topic": text} for text in HOSTILE]
    outputs = [{"id": text, "output": text} for text in HOSTILE]
    report(items, {HOSTILE_NAME: outputs, "__proto__": outputs}, ["rouge1", "f1_macro"])
    assert browser.texts("[aria-label=Ranking] td.model b") == [HOSTILE_NAME, "__proto__"]
    browser.focus(".item-list")
    for text in HOSTILE:
        assert browser.texts(".item .text") == [f"{text}?", text, text, text]
        assert browser.texts("main img, main script, main [onload], main [onclick]") == []
        browser.press("ArrowDown")
    assert browser.evaluate("window.owned") is None


def test_classifiers_get_curves_and_a_confusion_matrix(report, browser):
    items = [{"id": i, "label": label} for i, label in enumerate([0, 0, 0, 1, 1])]
    scores = [0.1, 0.2, 0.7, 0.6, 0.9]
    outputs = [{"id": i, "score": s, "prediction": int(s > 0.5)} for i, s in enumerate(scores)]
    report(items, {"model": outputs}, ["roc_auc", "pr_auc", "f1_macro"])
    assert {"ROC curve", "Precision against recall"} <= set(browser.texts("h2"))
    assert browser.texts("button.key")[0] == "model (0.833)"
    browser.focus("button.key")
    browser.press("Enter")
    assert len(browser.texts(".series.off")) == 1
    assert browser.texts(".heat") == ["2", "1", "0", "2"]


def test_code_shows_pass_at_k_and_the_failing_test(tmp_path, build, run, browser):
    test = "assert double(2) == 4, 'double(2) is not 4'"
    write_rows(tmp_path / "items.jsonl", [{"id": "double", "test": test}])
    spec = {"name": "code", "data": "items.jsonl", "metrics": ["pass@1"]}
    tests = {"language": "python", "program": "{{code}}\n{{test}}"}
    write_rows(tmp_path / "task.json", [spec | {"tests": tests}])
    bodies = ["2 * x", "x + x", "x"]
    outputs = [{"id": "double", "output": f"def double(x):\n    return {b}"} for b in bodies]
    write_rows(tmp_path / "model.jsonl", outputs)
    run(build / "assay", "run", "task.json", "--outputs", "model.jsonl", cwd=tmp_path)
    run(build / "assay", "report", "--file", "page.html", cwd=tmp_path)
    browser.open((tmp_path / "page.html").as_uri())
    points = [text.split(" (")[0] for text in browser.texts(".series circle")]
    assert points == ["model: pass@1 0.667", "model: pass@2 1.000", "model: pass@3 1.000"]
    assert browser.texts(".badge") == ["passed", "passed", "failed"]
    assert "double(2) is not 4" in browser.texts(".fault")[0]


def test_each_scorer_has_its_pass_at_k(tmp_path, build, run, browser):
    write_rows(tmp_path / "items.jsonl", [{"id": "a"}])
    scorers = {
        name: {"tests": {"language": "python", "program": "{{code}}\nassert x > " + bound}}
        for name, bound in [("unit", "0"), ("strict", "1")]
    }
    write_rows(tmp_path / "task.json", [{"name": "t", "data": "items.jsonl", "scorers": scorers}])
    write_rows(tmp_path / "m.jsonl", [{"id": "a", "output": f"x = {x}"} for x in (1, 2)])
    run(build / "assay", "run", "task.json", "--outputs", "m.jsonl", cwd=tmp_path)
    run(build / "assay", "report", "--file", "page.html", cwd=tmp_path)
    browser.open((tmp_path / "page.html").as_uri())
    assert {"pass@k against k: unit", "pass@k against k: strict"} <= set(browser.texts("h2"))
    points = [text.split()[2] for text in browser.texts(".series circle")]
    assert points == ["1.000", "1.000", "0.500", "1.000"]


def test_scorers_marks_and_turns_are_drawn(tmp_path, build, run, browser):
    write_rows(tmp_path / "items.jsonl", [{"id": "a"}])
    scorers = {
        name: {"tests": {"language": "python", "program": "{{code}}\nassert x > " + bound}}
        for name, bound in [("unit", "0"), ("strict", "1")]
    }
    spec = {"name": "code", "data": "items.jsonl", "prompt": "Set x.", "scorers": scorers}
    write_rows(tmp_path / "task.json", [spec | {"metrics": ["unit:pass@1", "strict"]}])
    write_rows(tmp_path / "model.jsonl", [{"id": "a", "output": "x = 1"}])
    run(build / "assay", "run", "task.json", "--outputs", "model.jsonl", cwd=tmp_path)
    (samples,) = tmp_path.glob("results/*/*/samples.jsonl")
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Set x."}]
    write_rows(samples, [json.loads(samples.read_text()) | {"prompt": turns}])
    run(build / "assay", "report", cwd=tmp_path)
    browser.open((tmp_path / "results/report.html").as_uri())
    headings = ["system", "user", "Scorer: unit", "Scorer: strict"]
    assert browser.texts(".item h4")[:4] == headings
    assert [text.split()[0] for text in browser.texts(".scorer")] == ["passed", "failed"]
    browser.focus("input[type=search]")
    browser.type("be brief")
    assert browser.texts(".item h3") == ["a"]
    assert not browser.reported("Runtime.exceptionThrown")


def test_too_many_items_give_a_stated_selection(report, browser):
    items, outputs = summaries(2500)
    report(items, {"full": outputs["full"]}, ["rouge1"])
    assert any(text.startswith("2,000 of 2,500 items") for text in browser.texts(".caption"))
    assert "item-3" in browser.texts(".item-list li span:first-child")


def test_a_private_task_has_scores_and_no_items(report, browser):
    report(*summaries(), ["group_mean:rouge1"], private=True)
    assert "ranked by group_mean:rouge1" in browser.texts(".facts")[0]
    assert any("--include-private" in text for text in browser.texts(".caption"))
    assert not browser.texts(".item-list")


@pytest.mark.parametrize(("scheme", "other"), [("light", "dark"), ("dark", "light")])
def test_pages_fit_a_phone_in_either_theme(report, browser, scheme, other):
    report(*summaries(), ["rouge1"], task="first")
    report(*summaries(), ["wer"], task="second", width=375, scheme=scheme)
    theme = "getComputedStyle(document.documentElement).colorScheme"
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert browser.texts("[aria-label=Overall] td.model") == ["full", "half", "none"]
    assert (browser.evaluate(theme), browser.evaluate(overflow)) == (scheme, 0)
    browser.focus("nav a:last-child")
    browser.press("Enter")
    while browser.texts("h1") != ["second"]:
        assert browser.evaluate("performance.now()") < 60_000
    browser.press("Tab")
    browser.press("Enter")
    assert (browser.evaluate(theme), browser.evaluate(overflow)) == (other, 0)


def test_a_pair_with_no_test_is_untested(report, browser):
    items, outputs = summaries(count=1)
    report(items, outputs, ["rouge1"])
    assert "it is untested against half, none" in browser.evaluate("document.body.innerText")
    assert browser.evaluate("document.querySelectorAll('.matrix .untested').length") == 6
    assert browser.evaluate("document.querySelectorAll('.matrix :is(.tie, .win)').length") == 0


def test_ratings_have_a_page(tmp_path, build, run, browser):
    verdicts = ["a"] * 30 + ["b"] * 10
    rows = [
        {"item": i, "model_a": "<b>x", "model_b": "y", "verdict": v, "shown_first": "ab"[i % 2]}
        for i, v in enumerate(verdicts)
    ]
    write_rows(tmp_path / "duels.jsonl", rows)
    run(build / "assay", "rate", "duels.jsonl", cwd=tmp_path)
    run(build / "assay", "report", cwd=tmp_path)
    browser.open((tmp_path / "results/report.html").as_uri())
    assert browser.texts("td.model") == ["<b>x", "y"]
    assert browser.texts("td.main") == ["1095", "905"]  # odds of 3 are 191 points
    assert browser.texts(".matrix .win") == ["75.0%"]
    assert "shown first won 20 of 40" in browser.texts("main")[0]


def test_checkpoints_are_drawn_as_curves(tmp_path, build, run, report, browser):
    items, outputs = summaries()
    for step, name in enumerate(["none", "half", "full"]):
        write_rows(tmp_path / f"{step}.jsonl", outputs[name])
    report(items, {"half": outputs["half"]}, ["rouge1"], task="other")
    report(items, {"half": outputs["half"]}, ["rouge1"])
    for step in range(3):
        files = [f"rising={step}.jsonl", f"falling={2 - step}.jsonl"]
        command = ["run", "task.json", "--outputs", *files, "--step", 1000 * step]
        run(build / "assay", *command, cwd=tmp_path)
    report(items, {}, ["rouge1"])
    assert browser.texts(".curves .key") == ["falling", "rising"]
    bands = "[...document.querySelectorAll('.curves .band')].map((band) => band.points.length)"
    assert browser.evaluate(bands) == [6, 6]
    assert browser.texts(".curves circle")[3].startswith("rising@0: 0.000")
    assert browser.texts("[aria-label=Overall] td.model") == ["half", "rising@2000", "falling@2000"]
    assert browser.texts("[aria-label=Protocol] td")[:2] == ["other", "saved outputs"]


def test_variants_are_ranked_together(report, browser):
    items, outputs = summaries()
    report(items, {"a": outputs["half"]}, ["rouge1"], task="trial@plain")
    report(items, {"a": outputs["full"], "b": outputs["none"]}, ["rouge1"], task="trial@brief")
    assert browser.texts(".summary h2") == ["Variants of trial", "trial@brief", "trial@plain"]
    browser.open(browser.evaluate("document.querySelector('a.summary').href"))
    ranked = browser.texts("[aria-label=Ranking] td.model b")
    assert ranked == ["brief / a", "plain / a", "brief / b"]
    assert len(browser.texts(".matrix td.win")) == 3
