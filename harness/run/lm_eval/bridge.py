"""Has lm-evaluation-harness build a task's requests and mark the replies. assay asks the model.

One process serves a whole command, since lm-eval takes seconds to start. It reads and writes lines
of JSON, and answers two commands:

    {"open": NAME, ...}   gives {"runs": [...]}, and then a line for each item of each run
    {"mark": NUMBER}      takes a line for each of that run's items, with its replies or null; gives
                          {"metrics": [...], "groups": {...}}, and a line for each item's marks; or
                          else only {"failure": MESSAGE}

It fails as base/python.h describes.
"""

from __future__ import annotations

import difflib
import hashlib
import inspect
import json
import math
import numbers
import os
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Dict, NoReturn

FAILURE, BAD_INPUT = 1, 2
MEAN = "judge_score"  # the metric that is the plain mean of any numbers
UNRANKED = "the server gave no top_logprobs, and the mark depends on which tokens were likeliest"
Json = Dict[str, Any]

# What tasks print goes to the log, and what asks for input gets none.
commands, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def fail(message: str, status: int = BAD_INPUT) -> NoReturn:
    """Leaves at once, so that nothing is printed after the message."""
    print("\n" + " ".join(message.split())[:1500], file=sys.stderr, flush=True)
    os._exit(status)


def send(line: Json) -> None:
    answers.write(json.dumps(line, allow_nan=False) + "\n")


def explain(error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"


INSTALL = f"{sys.executable} -m pip install"
try:
    import lm_eval
    import numpy
    from lm_eval import evaluator
    from lm_eval.api import metrics
    from lm_eval.api.model import LM
    from lm_eval.tasks import TaskManager
except ImportError as missing:
    fail(
        f"lm-eval: tasks need lm-evaluation-harness ({missing}); install it with `{INSTALL} "
        "lm-eval`, or name a Python that has it with --python"
    )
try:
    from lm_eval.api.group import Group
    from lm_eval.models.utils import normalize_gen_kwargs

    TaskManager.load  # noqa: B018
except (ImportError, AttributeError):
    fail(f"this lm-evaluation-harness is too old; upgrade it with `{INSTALL} -U lm-eval`")


# ---- Standing in for a model ----


class Built(Exception):
    """lm-eval has built every request, and now wants replies."""


class Model(LM):  # type: ignore[misc]
    """Gives the replies that it holds for each request. With none, it stops lm-eval."""

    tokenizer_name = ""

    def __init__(self, replies: dict[int, Iterator[Any]] | None = None) -> None:
        super().__init__()
        self.replies = replies

    def answer(self, requests: list[Any], **_: Any) -> list[Any]:
        if self.replies is None:
            raise Built
        return [next(self.replies[id(request)]) for request in requests]

    generate_until = loglikelihood = loglikelihood_rolling = answer

    def apply_chat_template(self, chat_history: list[Json], **_: Any) -> str:
        """The server applies the template, so the turns are only carried, as lm-eval's own are."""
        return json.dumps(chat_history, ensure_ascii=False)


def describe_requests(instances: list[Any], is_chat: bool) -> Json:
    """A document's, as model/listed.h has them."""
    if is_chat and any(each.request_type != "generate_until" for each in instances):
        refuse_chat(instances[0].task_name)
    if any(each.request_type == "loglikelihood_rolling" for each in instances):
        if len(instances) > 1:
            fail(f"lm-eval:{instances[0].task_name} weighs a whole text among other requests")
        return {"text": instances[0].args[0]}
    requests: Json = {"prompts": []}
    for each in instances:
        if each.request_type == "generate_until":
            requests["prompts"] += describe_prompts(each, is_chat)
    if pairs := [each.args for each in instances if each.request_type == "loglikelihood"]:
        shared = requests["context"] = os.path.commonprefix([context for context, _ in pairs])
        requests["choices"] = [
            end if context == shared else {"context": context[len(shared) :], "continuation": end}
            for context, end in pairs
        ]
    return requests


def describe_prompts(instance: Any, is_chat: bool) -> list[Json]:
    """One for each repeat."""
    context, settings = instance.args
    given = normalize_gen_kwargs(settings)
    given.pop("do_sample")
    request = {
        "prompt": read_turns(context) if is_chat else context,
        "stop": [stop for stop in given.pop("until") if stop],
        "max_tokens": given.pop("max_gen_toks"),
        "temperature": given.pop("temperature", 0.0),
        "top_p": given.pop("top_p", None),
        "seed": given.pop("seed", None),
        "extra": given,
    }
    return [{**request, "repeat": repeat} for repeat in range(instance.repeats)]


def read_turns(context: str) -> Any:
    """A task that is a Python class may make a plain text, whatever the endpoint."""
    if context.startswith('[{"role": '):
        return json.loads(context)
    return [{"role": "user", "content": context}]


def read_reply(instance: Any, lines: list[Json], options: Json) -> Any:
    """Takes the lines of the log that answer a request."""
    if instance.request_type == "loglikelihood_rolling":
        return sum(sum(window["logprobs"]) for window in lines)
    line = lines.pop(0)
    if instance.request_type == "loglikelihood":
        return line["loglikelihoods"][0], line["greedy"][0]
    text = line.get("prediction", "")
    # assay lets a stop pass in the blank lines before an answer; for lm-eval it ends the answer.
    if "reasoning" not in line and not options["has_own_stops"]:
        for stop in filter(None, normalize_gen_kwargs(instance.args[1])["until"]):
            text = text.split(stop)[0]
    return text


# ---- What decides a score ----


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def source_files(names: Json, folder: Path, found: set[Path]) -> set[Path]:
    """Of a module with these globals, and of those within `folder` that it uses."""
    path = Path(names.get("__file__") or "")
    if path not in found and folder in path.parents and path.is_file():
        found.add(path)
        for member in list(names.values()):
            source_files(globals_of(member), folder, found)
    return found


def globals_of(member: Any) -> Json:
    if inspect.isfunction(member) or inspect.ismethod(member):
        return getattr(inspect.unwrap(member), "__globals__", {})
    is_code = inspect.ismodule(member) or inspect.isclass(member)
    return getattr(inspect.getmodule(member), "__dict__", {}) if is_code else {}


source_digests: dict[Path, str] = {}


def describe_code(code: Any) -> str:
    """A hook's name, and a digest of its source, wherever that is kept."""
    code = getattr(code, "func", code)
    names = globals_of(code)
    path = Path(names.get("__file__") or "")
    if path not in source_digests:
        files = source_files(names, path.parent, set())
        source_digests[path] = digest(b"".join(sorted(each.read_bytes() for each in files)))
    return f"{getattr(code, '__qualname__', type(code).__name__)} {source_digests[path]}"


def plain(thing: Any) -> Any:
    """As JSON that is the same on every run and machine."""
    if isinstance(thing, numpy.generic | numpy.ndarray):
        thing = thing.tolist()
    if isinstance(thing, float) and not math.isfinite(thing):
        return None
    if thing is None or isinstance(thing, str | int | float):
        return thing
    if isinstance(thing, list | tuple):
        return [plain(member) for member in thing]
    if isinstance(thing, dict):
        return {str(key): plain(member) for key, member in thing.items()}
    if callable(thing):
        return describe_code(thing)
    if " at 0x" in repr(thing):
        return type(thing).__name__
    return sorted(map(str, thing)) if isinstance(thing, set) else str(thing)


def describe_task(task: Any) -> Json:
    """Where the documents came from is left out, since each is recorded by its content."""
    config = task.config.to_dict(keep_callable=True)
    for key in ("dataset_path", "dataset_kwargs", "metadata"):
        config.pop(key, None)
    return dict(plain({**config, "class": type(task), "version": task.VERSION}))


# ---- Figures ----


def metric_name(metric: str, filter_name: str) -> str:
    """lm-eval writes a comma between them, which in assay separates metrics."""
    return metric if filter_name == "none" else f"{metric}.{filter_name}"


def number(figure: Any) -> float | None:
    is_number = isinstance(figure, numbers.Real | numpy.bool_)
    return float(figure) if is_number and math.isfinite(figure) else None


def figures(result: Json) -> dict[tuple[str, str], float | None]:
    """Those of a task or a group, by their metric and filter."""
    keys = [key.partition(",") for key in result if "," in key and "_stderr," not in key]
    return {(metric, name): number(result[f"{metric},{name}"]) for metric, _, name in keys}


def as_fraction(aggregate: Any, mark: Any) -> tuple[str, float, float]:
    """A document's share in a figure that is one sum over another, or e to that. It raises an
    exception for any other figure."""
    if aggregate is metrics.perplexity:
        return "exp_ratio", -float(mark), 1
    if aggregate is metrics.weighted_perplexity:
        return "exp_ratio", -float(mark[0]), float(mark[1])
    if aggregate is metrics.bits_per_byte:
        return "ratio", -float(mark[0]) / math.log(2), float(mark[1])
    if aggregate is metrics.nanmean:
        return ("ratio", 0, 0) if math.isnan(mark) else ("ratio", float(mark), 1)
    if aggregate in (metrics.mean, numpy.mean):
        return MEAN, float(mark), 1
    if all(isinstance(flag, bool) for flag in mark):
        return "ratio", sum(mark), len(mark)
    raise TypeError


def break_down(
    marks: list[tuple[str, Any, Any] | None], figure: float | None, by_size: bool | None
) -> tuple[str, list[Any]] | None:
    """The metric of assay's that gives a figure, and what that reads for each document; or None if
    there is no such metric. A mark is a task's name, its aggregation and the document's value.
    `by_size` says how a group weighs its tasks."""
    try:
        shares = [as_fraction(*mark[1:]) if mark else ("", 0, 0) for mark in marks]
        (metric,) = {share[0] for share in shares} - {""}
        pools: dict[str, list[tuple[str, float, float]]] = {}
        for mark, share in zip(marks, shares):
            pools.setdefault(mark[0] if mark and by_size is False else "", []).append(share)
        ratios = [sum(s[1] for s in pool) / sum(s[2] for s in pool) for pool in pools.values()]
        value = sum(map(math.exp, ratios) if metric == "exp_ratio" else ratios) / len(ratios)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        return None
    agrees = figure is not None and math.isclose(value, figure, rel_tol=1e-6, abs_tol=1e-12)
    if not agrees or (by_size and metric != MEAN):
        return None
    prefix = "group_mean:" if by_size is False else ""
    if metric == MEAN and all(marks):
        return prefix + MEAN, [share[1] for share in shares]
    return prefix + metric.replace(MEAN, "ratio"), [share[1:] for share in shares]


# ---- Runs ----


@dataclass
class Document:
    task: Any
    index: int
    instances: list[Any]
    is_answered: bool = False
    error: str | None = None
    samples: dict[str, Json] = field(default_factory=dict)  # lm-eval's, by filter


class Run:
    """A task, or a group that has figures of its own, with its requests built."""

    def __init__(self, root: Any, options: Json) -> None:
        self.options = options
        self.group = root if isinstance(root, Group) else None
        self.name: str = root.name if self.group else root.task_name
        self.tasks = {t.task_name: t for t in (root.get_all_tasks() if self.group else [root])}
        self.groups = {g.name: g for g in ([root, *root.get_all_groups()] if self.group else [])}
        self.random_states = random.getstate(), numpy.random.get_state()
        self.documents: dict[tuple[str, int], Document] = {}
        for name, task in self.tasks.items():
            # What is weighed comes before what is generated.
            for each in sorted(task.instances, key=lambda i: i.request_type == "generate_until"):
                blank = Document(task, each.doc_id, [])
                self.documents.setdefault((name, each.doc_id), blank).instances.append(each)

    def declared_metrics(self) -> list[tuple[str, str]]:
        """Each with its filter. Marking may show others, since a hook can return what it likes."""
        pairs = [
            (metric, each.name)
            for task in self.tasks.values()
            for each in task._filters
            for metric in task.aggregation()
        ]
        if self.group:
            pairs = [
                (wanted.metric, name)
                for wanted in self.group.aggregate_metric_list
                for name in wanted.filter_list or [f for m, f in pairs if m == wanted.metric]
            ]
        return list(dict.fromkeys(pairs))

    def describe(self) -> Json:
        tasks = self.tasks.values()
        averages = {
            name: [vars(each) for each in group.aggregate_metric_list or []]
            for name, group in self.groups.items()
        }
        return {
            "name": self.name,
            "count": len(self.documents),
            "is_group": bool(self.group),
            "requests": {each.request_type: True for task in tasks for each in task.instances},
            "has_empty_context": any(not i.args[0].strip() for t in tasks for i in t.instances),
            "runs_code": any(getattr(task, "UNSAFE_CODE", False) for task in tasks),
            # Authors add a canary string to documents that must not be found on the web.
            "is_private": any(
                "canary" in str(k).lower() for t in tasks for k in t.instances[0].doc
            ),
            "shots": max(task.get_config("num_fewshot") or 0 for task in tasks),
            "metrics": [{"name": metric_name(*p), "metric": MEAN} for p in self.declared_metrics()],
            "definition": {
                "lm_eval": lm_eval.__version__,
                "tasks": {name: describe_task(task) for name, task in self.tasks.items()},
                "groups": plain(averages),
            },
        }

    def items(self) -> Iterator[Json]:
        for (name, index), each in self.documents.items():
            doc = each.instances[0].doc
            requests = describe_requests(each.instances, self.options["chat"])
            target = plain(each.task.doc_to_target(doc))
            choices = requests.get("choices", [])
            if type(target) is int and target in range(len(choices)):
                target = choices[target].strip() if isinstance(choices[target], str) else target
            yield {
                "id": f"{name}/{index}" if self.group else str(index),
                "group": name,
                "reference": "" if target is None or "text" in requests else target,
                "document": digest(json.dumps(plain(doc), sort_keys=True).encode()),
                "requests": plain(requests),
            }

    def evaluate(self, replies: dict[int, list[Any]]) -> Json:
        """Has lm-eval go on from where it was stopped, with the documents that have no gap."""
        kept: dict[str, list[Document]] = {}
        for (name, _), each in self.documents.items():
            if each.is_answered and not each.error:
                kept.setdefault(name, []).append(each)
        if not kept:
            return {"results": {}, "samples": {}}
        for name, documents in kept.items():
            confine(self.tasks[name], documents)
        random.setstate(self.random_states[0])
        numpy.random.set_state(self.random_states[1])
        result: Json = evaluator.evaluate(
            lm=Model({key: iter(each) for key, each in replies.items()}),
            task_dict={"tasks": {name: self.tasks[name] for name in kept}, "groups": self.groups},
            limit=self.options.get("limit"),
            bootstrap_iters=0,
            confirm_run_unsafe_code=self.options["unsafe"],
        )
        # A document that failed under one filter must not count under another.
        has_failed = any(each.error for documents in kept.values() for each in documents)
        return self.evaluate(replies) if has_failed else result

    def read_replies(self) -> dict[int, list[Any]]:
        replies = {}
        for each in self.documents.values():
            stored = json.loads(commands.readline())
            each.is_answered = stored is not None
            for instance in each.instances if stored else []:
                asked = instance.repeats if instance.request_type == "generate_until" else 1
                given = [read_reply(instance, stored, self.options) for _ in range(asked)]
                replies[id(instance)] = given * (instance.repeats // asked)
        return replies

    def describe_figure(
        self, metric: str, filter_name: str, figure: float | None, marked: list[Document]
    ) -> tuple[Json, list[Any]]:
        """As a metric of assay's, with what that reads for each of the marked documents."""
        aggregations = {name: task.aggregation() for name, task in self.tasks.items()}
        marks: list[tuple[str, Any, Any] | None] = []
        for each in marked:
            name, sample = each.task.task_name, each.samples.get(filter_name, {"metrics": []})
            aggregate = aggregations[name].get(metric, metrics.mean)
            marks.append((name, aggregate, sample[metric]) if metric in sample["metrics"] else None)
        averages = self.group.aggregate_metric_list if self.group else []
        by_size = next((bool(a.weight_by_size) for a in averages if a.metric == metric), None)
        found = break_down(marks, figure, by_size)
        is_lower = any(task.higher_is_better().get(metric) is False for task in self.tasks.values())
        stated = {"value": figure, "lower_is_better": is_lower, "whole": not found}
        own, parts = found or (MEAN, [0] * len(marked))
        return {"name": metric_name(metric, filter_name), "metric": own, "stated": stated}, parts

    def mark(self, replies: dict[int, list[Any]]) -> Iterator[Json]:
        result = self.evaluate(replies)
        for name, samples in result["samples"].items():
            for sample in samples:
                self.documents[name, sample["doc_id"]].samples[sample["filter"]] = sample
        marked = [each for each in self.documents.values() if each.samples]
        declared = self.declared_metrics()
        given = figures(result["results"].get(self.name, {}))
        order = [pair for pair in dict.fromkeys([*declared, *given]) if pair in given or not given]
        described = [self.describe_figure(*pair, given.get(pair), marked) for pair in order]
        groups = {
            name: {"n": each["sample_len"], "values": {metric_name(*k): v for k, v in own.items()}}
            for name, each in result["results"].items()
            if name != self.name and (own := figures(each))
        }
        yield {"metrics": [figure for figure, _ in described], "groups": groups}
        columns = {figure["name"]: iter(parts) for figure, parts in described}
        for each in self.documents.values():
            parts = {name: next(column) for name, column in columns.items() if each.samples}
            yield {"parts": parts, "error": each.error, **describe_answers(each)}


def describe_answers(document: Document) -> Json:
    """What the filters left of a generated reply."""
    if document.instances[0].request_type != "generate_until" or not document.samples:
        return {}
    found = {name: plain(each["filtered_resps"][0]) for name, each in document.samples.items()}
    listed = "; ".join(f"{name}: {answer}" for name, answer in found.items())
    return {"answer": next(iter(found.values())), "detail": listed if len(found) > 1 else None}


def is_unranked(result: Any) -> bool:
    """Whether it is a log-likelihood whose server did not say if its tokens were likeliest."""
    return isinstance(result, tuple) and len(result) == 2 and result[1] is None


def assuming(is_greedy: bool, results: list[Any]) -> list[Any]:
    return [(each[0], is_greedy) if is_unranked(each) else each for each in results]


def confine(task: Any, documents: list[Document]) -> None:
    """Has a task keep the requests that it built and mark only these documents, noting on each any
    exception that marking it raises."""
    task._instances = [i for each in documents for i in sorted(each.instances, key=lambda i: i.idx)]
    for instance in task._instances:
        instance.resps, instance.filtered_resps = [], {}
    by_index = {each.index: each for each in documents}
    current = documents[0]

    def doc_iterator(**arguments: Any) -> Iterator[tuple[int, Any]]:
        nonlocal current
        for index, doc in type(task).doc_iterator(task, **arguments):
            if index in by_index:
                current = by_index[index]
                yield index, doc

    def process_results(doc: Any, results: list[Any]) -> Any:
        try:
            marks = type(task).process_results(task, doc, assuming(False, results))
            if any(map(is_unranked, results)):
                other = type(task).process_results(task, doc, assuming(True, results))
                if plain(marks) != plain(other):
                    current.error = UNRANKED
            return marks
        except Exception as error:
            current.error = f"lm-eval could not mark it: {explain(error)}"
            return {}

    task.build_all_requests = lambda **_: None
    task.doc_iterator, task.process_results = doc_iterator, process_results


def roots_within(members: list[Any]) -> Iterator[Any]:
    """A group with no figures of its own is, like a tag, only a name for its members."""
    for each in members:
        if isinstance(each, Group) and not each.aggregate_metric_list:
            yield from roots_within(list(each))
        else:
            yield each


# ---- Opening ----


def refuse_code(name: str) -> NoReturn:
    fail(
        f"lm-eval:{name} runs the model's code, which lm-eval does with no sandbox; use one of "
        "assay's own code tasks, or give --unsafe-no-sandbox to let that code reach your files and "
        "the network"
    )


def refuse_chat(name: str) -> NoReturn:
    fail(
        f"lm-eval:{name} reads log-probabilities, which a chat endpoint does not give; use --api "
        "completions, or a version of the task that generates its answers"
    )


def find_manager(name: str, folders: list[str], managers: dict[bool, Any]) -> Any:
    """Indexing lm-eval's own tasks takes most of its time, and a user's task has no need of it."""
    is_file = name.endswith((".yaml", ".yml")) and os.path.isfile(name)
    stands_alone = is_file and b"group" not in Path(name).read_bytes()
    for with_defaults in (False, True):
        if with_defaults not in managers:
            managers[with_defaults] = TaskManager(
                include_path=folders, include_defaults=with_defaults
            )
        manager = managers[with_defaults]
        if stands_alone or name in (manager.all_tasks if with_defaults else manager.all_subtasks):
            return manager
    if not is_file:
        near = difflib.get_close_matches(name, manager.all_tasks, 1, 0.8)
        advice = f"did you mean '{near[0]}'?" if near else "`lm-eval ls tasks` lists them, and"
        fail(f"lm-eval has no task '{name}'; {advice} --include-path adds a folder of yours")
    return manager


def check_tasks(name: str, tasks: list[Any], options: Json) -> None:
    """Before their requests are built, which can take minutes."""
    for task in tasks:
        if getattr(task, "UNSAFE_CODE", False) and not options["unsafe"]:
            refuse_code(name)
        if getattr(task, "MULTIMODAL", False):
            fail(f"lm-eval:{task.task_name} has images or sound, and assay sends only text")
        if options["chat"] and task.OUTPUT_TYPE != "generate_until":
            refuse_chat(task.task_name)
    if options.get("shots") and all(task.get_config("num_fewshot") == 0 for task in tasks):
        fail(f"--num-fewshot has no effect here: lm-eval:{name} fixes it at 0. Leave it out")


def open_runs(name: str, options: Json, managers: dict[bool, Any]) -> list[Run]:
    manager = find_manager(name, options["folders"], managers)
    loaded: Json = {}

    def load(names: list[str]) -> Json:
        loaded.update(type(manager).load(manager, names))
        check_tasks(name, list(loaded["tasks"].values()), options)
        return loaded

    manager.load = load
    with suppress(Built):
        # This is what lm-eval's own command calls, so the seeds and defaults are that command's.
        evaluator.simple_evaluate(
            model=Model(),
            tasks=[name],
            task_manager=manager,
            num_fewshot=options.get("shots"),
            limit=options.get("limit"),
            system_instruction=options.get("system"),
            apply_chat_template=options["chat"],
            fewshot_as_multiturn=options["chat"],
            confirm_run_unsafe_code=options["unsafe"],
        )
    members = {member for group in loaded["groups"].values() for member in group.child_names}
    tops = [v for k, v in {**loaded["groups"], **loaded["tasks"]}.items() if k not in members]
    return [Run(root, options) for root in {id(r): r for r in roots_within(tops)}.values()]


@contextmanager
def explaining(action: str, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Some tasks try their way of running code as soon as they are imported.
        if "HF_ALLOW_CODE_EVAL" in str(error):
            refuse_code(name)
        is_machine = isinstance(error, ConnectionError | MemoryError)
        message = f"lm-eval could not {action} {name}: {explain(error)}"
        fail(message, FAILURE if is_machine else BAD_INPUT)


def send_marks(run: Run) -> None:
    """A task that cannot be marked leaves the process to the others."""
    replies = run.read_replies()
    try:
        lines = list(run.mark(replies))
    except (ConnectionError, MemoryError):
        raise
    except Exception as error:
        lines = [{"failure": f"lm-eval could not mark {run.name}: {explain(error)}"}]
    for line in lines:
        send(line)


def serve() -> None:
    runs: list[Run] = []
    managers: dict[bool, Any] = {}
    while line := commands.readline():
        command = json.loads(line)
        if "mark" in command:
            with explaining("mark", runs[command["mark"]].name):
                send_marks(runs[command["mark"]])
        else:
            os.environ["HF_ALLOW_CODE_EVAL"] = "1" if command["unsafe"] else "0"
            with explaining("load", command["open"]):
                opened = open_runs(command["open"], command, managers)
                runs += opened
                send({"runs": [run.describe() for run in opened]})
                for run in opened:
                    for item in run.items():
                        send(item)
        answers.flush()


serve()
