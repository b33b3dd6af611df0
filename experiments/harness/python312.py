"""Imports sentjax's training code on Python 3.12, which many accelerator images still ship.

Lazy imports become eager imports with errors suppressed, so only the training dependencies are required.
"""

import ast
import os
import re
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from typing import Any


def translate_source(source: str) -> ast.Module:
    """Rewrites the syntax of Python 3.14 and 3.15 that sentjax uses, and defers annotations."""
    source = re.sub(
        r"(?m)^lazy ", "with __import__('contextlib').suppress(ImportError, SyntaxError): ", source
    )
    source = re.sub(r"(?m)^( *except )([\w.]+(?:, [\w.]+)+):", r"\1(\2):", source)
    tree = ast.parse(source, feature_version=(3, 12))
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign) and node.value and "option(" in ast.unparse(node.value):
            continue  # an option's type is read at run time
        for attribute in ("annotation", "returns"):
            if annotation := getattr(node, attribute, None):
                setattr(node, attribute, ast.Constant(ast.unparse(annotation)))
    return ast.fix_missing_locations(tree)


class TranslatingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> Any:
        return compile(translate_source(self.get_source(fullname) or ""), self.path, "exec")


class TranslatingFinder(PathFinder):
    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> Any:
        spec = super().find_spec(fullname, path, target) if fullname.partition(".")[0] == "sentjax" else None
        if spec and spec.origin:
            spec.loader = TranslatingLoader(fullname, spec.origin)
        return spec


if sys.version_info < (3, 15):  # noqa: UP036
    sys.meta_path.insert(0, TranslatingFinder)
    os.process_cpu_count = lambda: len(os.sched_getaffinity(0))
