"""The native storage format of `Vectors`, which is lossless."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from sentjax.scoring import FittedScorer, LexiconScorer, Scorer
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import load_bundle, save_bundle, translate_bundle_errors
from sentjax.vectors.provenance import Provenance

# The keyword arguments of `Vectors`, with nested vectors in the same form.
VectorsArguments = dict[str, Any]

KIND = "vectors"
VERSION = 3
NESTED_FIELDS = ("senses", "subwords")


def save_vectors(arguments: VectorsArguments, directory: PathLike, overwrite: bool) -> None:
    save_bundle(directory, KIND, VERSION, *_serialize_vectors(arguments), overwrite)


def load_vectors[T](constructor: Callable[..., T], directory: PathLike) -> T:
    fields, arrays = load_bundle(directory, KIND, VERSION)
    with translate_bundle_errors(directory):
        return _deserialize_vectors(constructor, fields, arrays)


def load_scorer_and_provenance(directory: PathLike) -> tuple[Scorer | None, Provenance | None]:
    """Loads only the scorer and the provenance, which saves the time to load the matrix."""
    fields, arrays = load_bundle(directory, KIND, VERSION, prefixes=("scorer.", "text_hashes"))
    with translate_bundle_errors(directory):
        return _deserialize_scorer(fields, arrays), _deserialize_provenance(fields, arrays)


def _serialize_vectors(
    arguments: VectorsArguments, prefix: str = ""
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    fields = {
        "words": arguments["words"],
        "tokenizer": arguments["tokenizer"] and dataclasses.asdict(arguments["tokenizer"]),
        "metadata": arguments["metadata"],
    }
    optional_arrays = {name: arguments[name] for name in ("matrix", "counts", "polarities")}
    arrays = {prefix + name: array for name, array in optional_arrays.items() if array is not None}
    if provenance := arguments["provenance"]:
        fields["provenance"] = {"lexicon": sorted(provenance.lexicon), "complete": provenance.complete}
        arrays[f"{prefix}text_hashes"] = provenance.text_hashes
    if scorer := arguments["scorer"]:
        fields["scorer"], nested_arrays = scorer.to_stored()
        arrays |= {f"{prefix}scorer.{name}": array for name, array in nested_arrays.items()}
    for name in NESTED_FIELDS:
        if (nested := arguments[name]) is not None:
            fields[name], nested_arrays = _serialize_vectors(nested, f"{prefix}{name}.")
            arrays |= nested_arrays
    return fields, arrays


def _deserialize_vectors[T](
    constructor: Callable[..., T], fields: dict[str, Any], arrays: dict[str, np.ndarray], prefix: str = ""
) -> T:
    return constructor(
        fields["words"],
        arrays[f"{prefix}matrix"],
        counts=arrays.get(f"{prefix}counts"),
        polarities=arrays.get(f"{prefix}polarities"),
        tokenizer=fields["tokenizer"] and Tokenizer.from_stored(fields["tokenizer"]),
        provenance=_deserialize_provenance(fields, arrays, prefix),
        scorer=_deserialize_scorer(fields, arrays, prefix),
        metadata=fields["metadata"],
        **{
            name: _deserialize_vectors(constructor, fields[name], arrays, f"{prefix}{name}.")
            for name in NESTED_FIELDS
            if name in fields
        },
    )


def _deserialize_provenance(
    fields: dict[str, Any], arrays: dict[str, np.ndarray], prefix: str = ""
) -> Provenance | None:
    if not (stored := fields.get("provenance")):
        return None
    return Provenance(arrays[f"{prefix}text_hashes"], frozenset(stored["lexicon"]), stored["complete"])


def _deserialize_scorer(
    fields: dict[str, Any], arrays: dict[str, np.ndarray], prefix: str = ""
) -> Scorer | None:
    if not (stored := fields.get("scorer")):
        return None
    scorer_arrays = {name.removeprefix(f"{prefix}scorer."): array for name, array in arrays.items()}
    deserialize = {"fitted": FittedScorer.from_stored, "lexicon": LexiconScorer.from_stored}[stored["kind"]]
    return deserialize(stored, scorer_arrays)
