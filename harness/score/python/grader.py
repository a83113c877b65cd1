"""Calls the user's function, in a service of the sandbox (sandbox_service.h).

The question `null` asks which values the function takes. Any other is a list of those values, and
its answer is a flag, a number, or a map with some of `value`, `parts`, `reason` and `error`.
A map may also have `read`, the news from watcher.py, or `unloaded`, why the file does not load.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from math import isfinite
from numbers import Number
from types import FunctionType

TYPE_CHECKING = False  # Importing typing would slow each start.
if TYPE_CHECKING:
    from typing import Any

OFFERED = ("output", "item", "reference", "messages", "tool_calls")
# As a second parameter one of these would get the item, which no answer ever equals.
LIKE_REFERENCE = "answer answers expected gold ground_truth label ref references refs target truth"
TEXT_CHARACTERS = 4000
TAKES_ANY_MORE = 0x04 | 0x08  # The flags of code that has *args or **kwargs.


class Unfit(Exception):
    """The function, or what it returned, is not what a scorer needs."""


def lay_out(path: str, view: str, is_deep: bool) -> None:
    """The sandbox shows files but not the folders that hold them, so those are made again.
    Unless `is_deep`, a whole folder is one link, which os.walk and rglob do not follow."""
    if os.path.lexists(view + path):
        return
    os.makedirs(os.path.dirname(view + path), exist_ok=True)
    # NLTK refuses a file whose link leads out of its folder, though not a link to the whole.
    if is_deep and os.path.isdir(path) and os.path.basename(path) != "nltk_data":
        os.mkdir(view + path)
        for name in os.listdir(path):
            lay_out(os.path.join(path, name), view, is_deep)
    elif path.endswith(".py"):
        # A copy, so that a module's real path leads to the files beside it.
        with open(path, "rb") as source, open(view + path, "wb") as copy:
            copy.write(source.read())
    else:
        os.symlink(path, view + path)


def load(path: str, name: str) -> Any:
    stem = os.path.basename(path)[: -len(".py")]
    spec = importlib.util.spec_from_file_location(stem, path)
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(stem, module)
    spec.loader.exec_module(module)
    if not callable(getattr(module, name, None)):
        raise Unfit(f"{stem}.py has no function named {name}")
    return getattr(module, name)


def list_parameters(function: Any) -> Iterator[tuple[str, str, bool]]:
    """The name and kind of each, and whether it lacks a default."""
    if type(function) is FunctionType and not vars(function):
        code = function.__code__
        if not code.co_kwonlyargcount and not code.co_flags & TAKES_ANY_MORE:
            needed = code.co_argcount - len(function.__defaults__ or ())
            for index, name in enumerate(code.co_varnames[: code.co_argcount]):
                yield name, "POSITIONAL_OR_KEYWORD", index < needed
            return
    import inspect  # Slow to import, so a plain function does without.

    for each in inspect.signature(function).parameters.values():
        yield each.name, each.kind.name, each.default is each.empty


def read_parameters(function: Any) -> tuple[list[str], list[str], int]:
    """The values that it takes, those that it has no default for, and how many go by position."""
    takes: list[str] = []
    needs: list[str] = []
    by_position = 0
    parameters = list(list_parameters(function))
    names = [name for name, _, _ in parameters]
    for index, (given, kind, is_needed) in enumerate(parameters):
        name = given
        if kind == "VAR_POSITIONAL" and index < 2:
            takes += [usual for usual in OFFERED[index:2] if usual not in names]
            by_position = len(takes)
        if kind.startswith("VAR_"):
            continue
        if name not in OFFERED and index < 2 and is_needed and kind != "KEYWORD_ONLY":
            if index == 1 and name in LIKE_REFERENCE.split():
                raise Unfit(f"its parameter {name} would get the whole item; name it reference")
            name = name if OFFERED[index] in names else OFFERED[index]
        if name not in OFFERED and is_needed:
            raise Unfit(f"nothing can fill its parameter {name}; there are {', '.join(OFFERED)}")
        if name in OFFERED:
            by_position += by_position == index and kind != "KEYWORD_ONLY"
            takes.append(name)
            needs += [name] * is_needed
    return takes, needs, by_position


def plain(value: Any, where: str) -> bool | float:
    """A flag or a finite number, also from numpy, torch and the like."""
    number = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(number, bool) or (type(number) is int and abs(number) < 2**53):
        return number
    if isinstance(number, Number) and not isinstance(number, complex):
        real = float(number)  # type: ignore[arg-type]
        if isfinite(real):
            return real
    raise Unfit(f"it returned {value!r:.200}{where}, which is neither a flag nor a finite number")


def make_mark(result: Any) -> dict[str, Any]:
    if not isinstance(result, Mapping):
        return {"value": plain(result, "")}
    if not all(isinstance(key, str) and key for key in result):
        raise Unfit(f"it returned a dict whose keys are not all names: {list(result)!r:.200}")
    parts = {key: plain(each, f" for {key!r}") for key, each in result.items() if key != "reason"}
    if not parts:
        raise Unfit("it returned a dict with no flag or number")
    mark: dict[str, Any] = {"parts": parts}
    if len(parts) == 1:
        (mark["value"],) = parts.values()
    reason = result.get("reason")
    if reason is not None and str(reason):
        mark["reason"] = str(reason)[:TEXT_CHARACTERS]
    return mark


def explain(error: BaseException, folder: str) -> str:
    """The traceback without this script's frames, and with paths as the task has them."""
    import traceback  # Slow to import, and seldom needed.

    if isinstance(error, Unfit):
        return str(error)
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith("<"):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    text = text.replace(os.path.join(folder, ""), "").rstrip()
    if isinstance(error, ModuleNotFoundError):
        text += f"\nThis is {sys.executable}; --python chooses another."
    half = TEXT_CHARACTERS // 2
    return text if len(text) <= 2 * half else f"{text[:half]}\n...\n{text[-half:]}"


def start(opening: dict[str, Any]) -> Callable[[Any], bytes]:
    faulthandler.enable()
    view = os.path.join(os.getcwd(), "view") if opening["is_confined"] else ""
    folder, script = view + opening["folder"], view + opening["script"]
    for path in sorted(opening["paths"]) if view else ():
        lay_out(path, view, opening["is_deep"])
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    sys.path[:0] = dict.fromkeys([os.path.dirname(script), folder])
    sys.argv = [script]
    module: dict[str, Any] = {}
    exec(compile(opening["watcher"], "<watcher>", "exec"), module)
    watcher = module["Watcher"]([opening["folder"], os.path.dirname(opening["script"])], view)
    news = watcher.news

    def finish(mark: dict[str, Any]) -> bytes:
        read = {"read": watcher.take_news()} if news else {}
        line = json.dumps({**mark, **read})
        if len(line) >= opening["answer_bytes"]:
            line = json.dumps({"error": "it returned too many values", **read})
        return line.encode() + b"\n"

    try:
        function = load(script, opening["function"])
        takes, needs, by_position = read_parameters(function)
    except BaseException as error:
        unloaded = finish({"unloaded": explain(error, folder)})
        return lambda _: unloaded
    gc.freeze()  # What it has loaded need not be searched for garbage again.
    keywords = takes[by_position:]

    def answer(values: Any) -> bytes:
        try:
            if values is None:
                mark: dict[str, Any] = {"takes": takes, "needs": needs}
            else:
                if keywords:
                    named = dict(zip(keywords, values[by_position:]))
                    result = function(*values[:by_position], **named)
                else:
                    result = function(*values)
                if result is True and not news:
                    return b"true\n"
                if result is False and not news:
                    return b"false\n"
                if type(result) in (int, float) and -1e15 < result < 1e15 and not news:
                    return b"%r\n" % result
                mark = make_mark(result)
        except BaseException as error:
            mark = {"error": explain(error, folder)}
        return finish(mark)

    return answer
