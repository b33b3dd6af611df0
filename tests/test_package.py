import ast
import graphlib
import re
from collections import Counter
from pathlib import Path

import pytest
from support import start_python, wait_for_exit

import sentjax

ROOT = Path(__file__).parent.parent
LAYERS = [
    *("utils", "objectives", "text", "lexicon", "encoders", "scoring", "vectors", "corpus", "polarity"),
    *("training", "models", "induction", "evaluation", "api", "analysis", "report", "cli"),
]


def find_imported_layers(source):
    """Yields the `sentjax` subpackage of each import in `source`, or "" for a bare `import sentjax`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "imports are absolute"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}.".split(".") for alias in node.names)
            yield from (layer for package, layer, *_ in names if package == "sentjax")


def test_every_import_form_is_detected():
    source = (
        "import os, sentjax.a.b as c\nfrom sentjax import d\nif x: from sentjax.e import f; import sentjax"
    )
    assert list(find_imported_layers(source)) == ["a", "d", "e", ""]


def test_every_package_has_a_layer():
    top_level_names = {path.relative_to(ROOT / "sentjax").parts[0] for path in ROOT.glob("sentjax/**/*.py")}
    assert {name.removesuffix(".py") for name in top_level_names} == {*LAYERS, "__init__", "__main__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_layer_imports_no_higher_layer(layer):
    for path in ROOT.glob(f"sentjax/{layer}/**/*.py"):
        assert set(find_imported_layers(path.read_bytes())) <= set(LAYERS[: LAYERS.index(layer) + 1]), path


def test_objectives_import_only_jax_and_numpy():
    for path in ROOT.glob("sentjax/objectives/*.py"):
        modules = re.findall(
            r"^(?:lazy )?(?:from|import) (sentjax\.\w+|\w+)", path.read_text("utf-8"), re.MULTILINE
        )
        assert set(modules) <= {"jax", "numpy", "sentjax.objectives"}, path


def test_no_class_name_is_defined_twice():
    sources = (path.read_text("utf-8") for path in ROOT.glob("sentjax/**/*.py"))
    counts = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert [name for name, count in counts.items() if count > 1] == []


def test_import_graph_is_acyclic():
    """Includes imports inside functions and imports under TYPE_CHECKING."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("sentjax/**/*.py")
    }
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                modules = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {module if module in paths else node.module for module in modules}
    assert "sentjax.vectors.native" in graph["sentjax.vectors.vectors"]
    graphlib.TopologicalSorter(graph).prepare()


def test_flag_syntax_appears_only_in_cli_strings():
    flag_pattern = re.compile(r"(?<![\w-])--(?!share:)[a-z]|`out`|`model='")  # --share: is CSS
    for path in set(ROOT.glob("sentjax/**/*.py")) - set(ROOT.glob("sentjax/cli/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not flag_pattern.search(node.value), f"{path}:{node.lineno}"


def test_every_public_name_resolves():
    assert all(callable(getattr(sentjax, name)) for name in sentjax.__all__)
    assert not hasattr(sentjax, "absent")


def test_querying_vectors_imports_no_training_dependencies():
    script = f"""
import sys, sentjax, sentjax.cli
vectors = sentjax.load({str(ROOT / "tests/vectors/format_1")!r})
vectors.encode(["a fine film"])
assert sentjax.cli.main(["neighbors", {str(ROOT / "tests/vectors/format_1")!r}, "--", vectors.words[0]]) == 0
assert not {{"jax", "flax", "orbax", "numba"}} & set(sys.modules)
"""
    wait_for_exit(start_python("-c", script))
