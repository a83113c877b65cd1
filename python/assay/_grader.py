"""`assay grade` as a reward function."""

import itertools
import json
import os
import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from ._child import Child
from ._commands import call
from ._errors import Error, Incomplete
from ._options import Path, options_of, word
from ._results import Json, Rows
from ._rows import in_order, to_json


@dataclass(eq=False)
class _Batch:
    lines: list[str]
    answers: list[bytes] | None = None


class _Session:
    """One process's use of the program. Batches that wait for it go in together."""

    def __init__(self) -> None:
        self.process = os.getpid()
        self.lock = threading.Lock()
        self.waiting: list[_Batch] = []
        self.child: Child | None = None


class Grader:
    """Scores outputs by a task's scorers, which stay warm between calls.

    `data` is as for `run`, and other keywords are the options of `assay grade`. An output that
    cannot be scored raises Incomplete, or with `on_error="skip"` gets None; it never gets 0.

    Threads may share one. A copy, made by a fork or by pickling, starts a program of its own.
    """

    def __init__(
        self, task: Path, *, on_error: Literal["raise", "skip"] = "raise", **options: Any
    ) -> None:
        if on_error not in ("raise", "skip"):
            raise ValueError(f'on_error is "raise" or "skip", not {on_error!r}')
        self._task, self._options, self._folder = word(task), options_of(options), os.getcwd()
        self._skips = on_error == "skip"
        self._closed = False
        self._session = _Session()
        # A line is answered only once the task is loaded, so a bad task or option fails here.
        self._ask(["{}\n"])

    def grade(self, ids: Iterable[Any], outputs: Iterable[Any]) -> list[Any]:
        """A dict of scores for each output, which is a text or a list of chat messages."""
        return self._each("scores", ids, outputs)

    def reward(self, completions: Iterable[Any], id: Iterable[Any], **_: Any) -> list[float | None]:
        """Each output's first metric, negated if lower is better.

        TRL's trainers call this, given a column named `id`.
        """
        return self._each("reward", id, completions)

    def explain(self, ids: Iterable[Any], outputs: Iterable[Any]) -> Rows:
        """The program's whole answer for each output: `scores` and why, or else an `error`."""
        return Rows(self._answers(ids, outputs, ""))

    def prompts(self, **options: Any) -> Rows:
        """Each item's `id` and `prompt`: a text, or chat messages with `api="chat"`."""
        given = self._options + options_of({"prompts": True} | options)
        return call("grade", [self._task], given, Rows, cwd=self._cwd())

    def close(self) -> None:
        """Ends this process's program, once any call under way has returned."""
        session = self._own_session()
        with session.lock:
            self._closed = True
            if child := session.child:
                session.child = None
                child.finish()

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> Json:
        return {key: value for key, value in vars(self).items() if key != "_session"}

    def __setstate__(self, state: Json) -> None:
        vars(self).update(state, _session=_Session())

    def _cwd(self) -> str | None:
        """Paths keep their meaning after a chdir. Another machine may lack the folder."""
        return self._folder if os.path.isdir(self._folder) else None

    def _own_session(self) -> _Session:
        if self._session.process != os.getpid():
            self._session = _Session()
        return self._session

    def _each(self, key: str, ids: Iterable[Any], outputs: Iterable[Any]) -> list[Any]:
        answers = self._answers(ids, outputs, ',"brief":true')
        values = [answer.get(key) for answer in answers]
        if key == "reward":
            values = [value if value is None else float(value) for value in values]
        if None in values and not self._skips:
            first = values.index(None)
            cause = answers[first].get("error", "the first metric is undefined for it")
            error = Incomplete(
                f"{values.count(None)} of {len(values)} outputs could not be scored; the first is "
                f"number {first}, for {answers[first]['id']!r}: {cause}"
            )
            error.results = values
            raise error
        return values

    def _answers(self, ids: Iterable[Any], outputs: Iterable[Any], more: str) -> list[Json]:
        ids, outputs = in_order(ids, "the ids"), in_order(outputs, "the outputs")
        if len(ids) != len(outputs):
            raise ValueError(f"there are {len(ids)} ids for {len(outputs)} outputs")
        pairs = zip(map(to_json, ids), map(to_json, outputs), strict=True)
        lines = self._ask([f'{{"id":{id},"output":{output}{more}}}\n' for id, output in pairs])
        answers: list[Json] = json.loads((b"[" + b",".join(lines) + b"]").decode())
        for answer in answers:
            if "error" in answer:  # a line's number means nothing to our caller
                answer["error"] = re.sub(r"^stdin:\d+: ", "", answer["error"])
        return answers

    def _ask(self, lines: list[str]) -> list[bytes]:
        session, own = self._own_session(), _Batch(lines)
        try:
            session.waiting.append(own)
            with session.lock:
                if self._closed:
                    raise ValueError("the grader is closed")
                if own.answers is None:
                    self._serve(session, session.waiting.copy())
        finally:
            session.waiting.remove(own)
        assert own.answers is not None
        return own.answers

    def _serve(self, session: _Session, waiting: Iterable[_Batch]) -> None:
        batches = [each for each in waiting if each.answers is None]
        # The session has the child only while no answer is owed, so an interruption at any point
        # cannot leave one to be paired with a later output.
        child, session.child = session.child, None
        if not child or child.has_ended:
            child = Child("grade", [self._task], self._options, self._cwd())
        try:
            child.send("".join(line for each in batches for line in each.lines))
            for each in batches:
                answers = list(itertools.islice(child.lines, len(each.lines)))
                if len(answers) < len(each.lines) or (answers and answers[-1][-1:] != b"\n"):
                    raise child.finish() or Error("assay grade ended before it had answered")
                each.answers = answers
        except BaseException:
            child.quit()
            raise
        session.child = child
