"""As much of lm-evaluation-harness as assay's bridge calls, for tests that cannot install it.

Its tasks are in tasks.json, in the working folder. A document is [A, B], and asks for A + B. Each
start adds the child's variables to the file `starts`. `./dev parity` runs the real package.
"""

import json
import math
import os
import re
import statistics
import sys
from pathlib import Path
from types import SimpleNamespace

__version__ = os.environ.get("LM_EVAL_STAND_IN_VERSION", "1.0")
with open("starts", "a") as starts:
    print(*(f"{name}={text}" for name, text in os.environ.items()), file=starts)
print("what a package prints is no part of the bridge's answer")

metrics = SimpleNamespace(
    mean=lambda marks: sum(marks) / len(marks),
    median=statistics.median,
    nanmean=None,
    perplexity=lambda marks: math.exp(-sum(marks) / len(marks)),
    weighted_perplexity=None,
    bits_per_byte=lambda marks: -sum(m[0] for m in marks) / sum(m[1] for m in marks) / math.log(2),
)
AGGREGATIONS = {
    "generate_until": {"exact_match": metrics.mean, "sum": metrics.median, "off": metrics.mean},
    "loglikelihood": {"perplexity": metrics.perplexity, "acc": metrics.mean},
    "loglikelihood_rolling": {"bits_per_byte": metrics.bits_per_byte},
}


class LM:
    pass


def normalize_gen_kwargs(given):
    return {"do_sample": False, "max_gen_toks": 256, **given}


class Task:
    VERSION = 1

    def __init__(self, name, config):
        self.task_name, self.OUTPUT_TYPE = name, config.get("output_type", "generate_until")
        self.UNSAFE_CODE, self.docs = config.get("unsafe_code"), config.pop("docs")
        self.get_config = config.get
        self.config = SimpleNamespace(to_dict=lambda **_: dict(config))
        self._filters = [SimpleNamespace(name=each) for each in config.get("filters", ["none"])]

    @property
    def instances(self):
        return self._instances

    def aggregation(self):
        return AGGREGATIONS[self.OUTPUT_TYPE]

    def higher_is_better(self):
        return {name: name in ("exact_match", "sum", "acc") for name in self.aggregation()}

    def doc_to_target(self, doc):
        return str(sum(doc["terms"]))

    def doc_iterator(self, limit):
        return enumerate(self.docs[:limit])

    def build_all_requests(self, limit, system, template):
        self._instances = []
        for index, doc in self.doc_iterator(limit=limit):
            text = f"{doc[0]} + {doc[1]} ="
            turns = [{"role": "system", "content": system}] if system else []
            prompt = template([*turns, {"role": "user", "content": text}]) if template else text
            args = {
                "generate_until": (prompt, self.get_config("generation_kwargs", {"until": ["\n"]})),
                "loglikelihood": (text, f" {sum(doc)}"),
                "loglikelihood_rolling": (text,),
            }[self.OUTPUT_TYPE]
            made = SimpleNamespace(request_type=self.OUTPUT_TYPE, doc_id=index, args=args)
            made.task_name, made.idx, made.repeats = (
                self.task_name,
                0,
                self.get_config("repeats", 1),
            )
            made.doc = dict.fromkeys(self.get_config("fields", []), "") | {"terms": doc}
            self._instances.append(made)

    def process_results(self, doc, results):
        if doc == self.get_config("breaks_on"):
            raise KeyError("a hook's slip")
        if self.OUTPUT_TYPE == "loglikelihood":
            return {
                "perplexity": results[0][0],
                "acc": results[0][1] and self.get_config("greedy", 0),
            }
        if self.OUTPUT_TYPE == "loglikelihood_rolling":
            return {"bits_per_byte": (results[0], len(f"{doc[0]} + {doc[1]} ="))}
        given = int(re.search(r"\d+|$", results[0])[0] or 0)
        return {"exact_match": given == sum(doc), "sum": given, "off": abs(given - sum(doc))}


class Group(list):
    def __init__(self, name, config, members):
        super().__init__(members)
        self.name, self.child_names = name, config["tasks"]
        averages = config.get("aggregate_metric_list", [])
        self.aggregate_metric_list = [SimpleNamespace(filter_list=None, **a) for a in averages]

    def get_all_tasks(self):
        return list(self)

    def get_all_groups(self):
        return []


class TaskManager:
    def __init__(self, **_):
        self.all_subtasks = self.all_tasks = json.loads(Path("tasks.json").read_text())

    def load(self, names):
        config = self.all_tasks[names[0]]
        tasks = {
            name: Task(name, dict(self.all_tasks[name])) for name in config.get("tasks", names)
        }
        groups = {names[0]: Group(names[0], config, tasks.values())} if "tasks" in config else {}
        return {"tasks": tasks, "groups": groups}


def simple_evaluate(model, tasks, task_manager, limit, system_instruction, **options):
    loaded = task_manager.load(tasks)
    template = options["apply_chat_template"] and model.apply_chat_template
    for task in loaded["tasks"].values():
        task.build_all_requests(limit, system_instruction, template)
    evaluate(model, loaded, limit)


def mark_task(lm, task, limit):
    asked = [each for each in task.instances for _ in range(each.repeats)]
    replies = getattr(lm, task.OUTPUT_TYPE)(asked)
    first = {each.doc_id: reply for each, reply in reversed([*zip(asked, replies, strict=True)])}
    for each in task._filters:
        for index, doc in task.doc_iterator(limit=limit):
            kept = [first[index][:2] if each.name == "cut" else first[index]]
            marks = task.process_results(doc, kept)
            facts = {"doc_id": index, "filter": each.name, "filtered_resps": kept}
            yield {**facts, "metrics": list(marks), **marks}


def evaluate(lm, task_dict, limit, **_):
    samples = {name: [*mark_task(lm, task, limit)] for name, task in task_dict["tasks"].items()}
    results = {}
    for name, task in task_dict["tasks"].items():
        if task.get_config("unaggregable", False):
            raise ZeroDivisionError("an aggregation's slip")
        results[name] = {"sample_len": len(task.instances)}
        for each in task._filters:
            for metric, aggregate in task.aggregation().items():
                marks = [
                    s[metric] for s in samples[name] if s["filter"] == each.name and metric in s
                ]
                results[name][f"{metric},{each.name}"] = aggregate(marks) if marks else None
    for name, group in task_dict["groups"].items():
        members = [results[each] for each in group.child_names]
        results[name] = {}
        for average in group.aggregate_metric_list:
            key = f"{average.metric},none"
            weights = [each["sample_len"] if average.weight_by_size else 1 for each in members]
            total = sum(each[key] * weight for each, weight in zip(members, weights, strict=True))
            results[name][key] = total / sum(weights)
    return {"results": results, "samples": samples}


evaluator = this = sys.modules[__name__]
__path__ = []
for part in "api", "api.group", "api.model", "models", "models.utils", "tasks":
    sys.modules[f"lm_eval.{part}"] = this
nothing = type("Nothing", (), {})
generator = SimpleNamespace(get_state=lambda: None, set_state=lambda _: None)
sys.modules["numpy"] = SimpleNamespace(
    generic=nothing, ndarray=nothing, bool_=nothing, mean=None, random=generator
)
