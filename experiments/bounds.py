"""Memory traffic and FLOPs of each model's compiled step at a GPU batch size, and the bandwidth bound.

python experiments/bounds.py --data=imdb

Nothing is timed: the throughputs are upper bounds. The counts come from the program that XLA compiles for
this machine's default device. They cover the training step of the first stream, and exclude sampling.
"""

import math
import re

import jax
import numpy as np
from absl import app, flags

import sentjax
from sentjax.models import MODELS
from sentjax.training.batch_sizing import choose_batch_size
from sentjax.training.batches import StreamTrainer
from sentjax.training.initialization import create_initial_state
from sentjax.training.plan import Plan, run_sampler
from sentjax.training.xla import get_cpu_compiler_options

DATA = flags.DEFINE_string("data", None, "Labelled texts.", required=True)
MODEL_NAMES = flags.DEFINE_list("models", list(MODELS), "The models to compile.")
BANDWIDTH = flags.DEFINE_float("bandwidth", 3e12, "The device's memory bandwidth, in bytes per second.")


def count_bytes_accessed(hlo_text: str) -> int:
    """Sums the bytes of every kernel's operands and results. Gathers and scatters count only indexed rows.

    XLA's cost analysis counts the whole table for those, which overestimates a count model several times.
    """
    bodies = dict(re.findall(r"^(?:ENTRY )?(%\S+) .*? \{$(.*?)^\}", hlo_text, re.MULTILINE | re.DOTALL))
    byte_counts, bytes_accessed = {}, 0
    for line in hlo_text[hlo_text.index("\nENTRY") :].splitlines():
        if not (match := re.search(r"(%\S+) = (.*?) ([\w-]+)\((.*?)\)(?:.*calls=(%[\w.-]+))?", line)):
            continue
        name, shape, opcode, operands, callee = match.groups()
        arrays = re.findall(r"(\d*)\[([\d,]*)\]", shape)
        byte_counts[name] = sum(
            int(bits or 8) // 8 * math.prod(map(int, re.findall(r"\d+", x))) for bits, x in arrays
        )
        if opcode in ("parameter", "constant", "tuple", "get-tuple-element", "bitcast", "opt-barrier"):
            continue
        operand_bytes, body = (
            [byte_counts[x] for x in re.findall(r"%[\w.-]+", operands)],
            bodies.get(callee, line),
        )
        if " scatter(" in body:
            operand_bytes.remove(byte_counts[name])
            bytes_accessed += sum(operand_bytes) + 2 * min(byte_counts[name], max(operand_bytes))
        else:
            bytes_accessed += byte_counts[name] + sum(
                min(x, byte_counts[name]) if " gather(" in body else x for x in operand_bytes
            )
    return bytes_accessed


def estimate_step_cost(plan: Plan, batch_size: int) -> tuple[float, float, float]:
    """Returns one step's bytes read and written, its FLOPs, and the number of tokens or cells it covers."""
    stream, batches = plan.streams[0], StreamTrainer(plan, plan.streams[0], batch_size)
    item_count = min(len(stream.items), 4 * batch_size)
    examples, example_count = stream.items.read(0, item_count), item_count
    if stream.sample:
        examples, example_count = run_sampler(stream.sample, examples, item_count, np.uint32(0))
    initial_carry = jax.eval_shape(lambda state: batches.init_pass(state, {}), create_initial_state(plan, 0))
    compiler_options = get_cpu_compiler_options() if jax.default_backend() == "cpu" else None
    step = jax.jit(batches.train_next_batch, donate_argnums=0, compiler_options=compiler_options)
    compiled = step.lower(initial_carry, examples, example_count, dict(stream.lookups), 0.0).compile()
    hlo_text, costs = compiled.as_text() or "", compiled.cost_analysis() or {}
    return count_bytes_accessed(hlo_text), costs["flops"], batch_size * item_count / int(example_count)


def main(_: list[str]) -> None:
    corpus = sentjax.read_corpus(DATA.value)
    print("| model | batch | MB | million operations | bound, million tokens or cells a second |")
    for name in MODEL_NAMES.value:
        plan = MODELS[name]().plan(corpus, 0)
        batch_size = choose_batch_size(plan, "gpu")
        bytes_accessed, flops, item_count = estimate_step_cost(plan, batch_size)
        values = (
            batch_size,
            bytes_accessed / 1e6,
            flops / 1e6,
            item_count * BANDWIDTH.value / bytes_accessed / 1e6,
        )
        print(f"| `{name}` |", *(f"{value:,.0f} |" for value in values), flush=True)


if __name__ == "__main__":
    app.run(main)
