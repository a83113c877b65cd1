"""Fixes the seed of numpy's global generator, if and when the program imports it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


class SeedingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        module.seed(0)


class SeedingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == "numpy.random" else None
        if spec and spec.origin:
            spec.loader = SeedingLoader(name, spec.origin)
        return spec


def seed_on_import() -> None:
    sys.meta_path.insert(0, SeedingFinder())
