"""Checks the xla engine on this machine's default device against the CPU, and times it.

python experiments/accelerator.py --data=imdb

It exits with an error if a model's final loss is more than 10% above the fused engine's, or its probe
accuracy is more than 1.5 points below. Throughput is computed from the time difference between a long and a
short run, which excludes compilation and counting. With a prepared corpus it also runs on Python 3.12,
without polars.
"""

import time
from dataclasses import replace

import harness.python312  # noqa: F401
import jax
from absl import app, flags
from harness.inputs import split_train_test

import sentjax
from sentjax import evaluation
from sentjax.models import MODELS
from sentjax.training import Result

DATA = flags.DEFINE_string("data", None, "Labelled texts; a fifth is held out.", required=True)
BATCH_SIZE = flags.DEFINE_integer("batch_size", None, "By default, chosen from the device and the corpus.")
MODEL_NAMES = flags.DEFINE_list("models", ["joint", "cbow", "pswv", "ecbow", "beswe"], "The models to run.")
EXTRA_EPOCHS = flags.DEFINE_integer("extra_epochs", 20, "The number of additional epochs in the long run.")


def main(_: list[str]) -> None:
    corpus, held_out = split_train_test(sentjax.read_corpus(DATA.value))
    print(corpus, "on", jax.device_count(), "x", jax.devices()[0].device_kind)
    failed_models = []

    def compute_accuracy_and_loss(result: Result) -> tuple[float, float]:
        accuracy = evaluation.sentence_polarity(result.vectors, corpus, held_out)["accuracy"]
        return 100 * accuracy.value, next(iter(result.history.values()))[-1]

    for name in MODEL_NAMES.value:
        model = MODELS[name]()
        reference, plan = sentjax.train(model, corpus, engine="fused", scorer=False), model.plan(corpus, 0)
        timestamps = [time.perf_counter()]
        for epochs in (plan.epochs + EXTRA_EPOCHS.value, plan.epochs):
            result = sentjax.train(
                replace(model, epochs=epochs), corpus, engine="xla", scorer=False, batch_size=BATCH_SIZE.value
            )
            timestamps.append(time.perf_counter())
        throughput = (
            EXTRA_EPOCHS.value
            * len(plan.streams[0].items)
            / ((timestamps[1] - timestamps[0]) - (timestamps[2] - timestamps[1]))
        )
        (expected_accuracy, expected_loss), (actual_accuracy, actual_loss) = (
            compute_accuracy_and_loss(reference),
            compute_accuracy_and_loss(result),
        )
        print(
            f"{name}: {throughput / 1e6:.1f}M tokens or cells a second; "
            f"probe {actual_accuracy:.1f} against {expected_accuracy:.1f} on fused; "
            f"loss {actual_loss:.3f} against {expected_loss:.3f}",
            flush=True,
        )
        failed_models += [name] * (
            actual_accuracy < expected_accuracy - 1.5 or actual_loss > 1.1 * expected_loss
        )
    if failed_models:
        raise SystemExit(f"worse than the fused engine: {', '.join(failed_models)}")


if __name__ == "__main__":
    app.run(main)
