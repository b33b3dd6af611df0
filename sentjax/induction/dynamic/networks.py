"""The two networks of the dynamic lexicon (ECBOW, eq. 13 to 19). `table` is the frozen word vectors."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array

from sentjax.induction.dynamic.batches import TaggerBatch
from sentjax.induction.dynamic.trees import MAX_CENTRE_DISTANCE, NO_LINK, encode_link
from sentjax.induction.lstm import compute_lstm_states

TAGS = "PON"
POSITION_DIM = 8
NEGATIVE_SAMPLE_COUNT = 64
DROPOUT_RATE = 0.3


class BiLSTM(nnx.Module):
    """A bidirectional LSTM over packed sequences. Its state is reset at each segment boundary."""

    def __init__(self, input_size: int, units: int, rngs: nnx.Rngs) -> None:
        self.forward_input, self.backward_input = (
            nnx.Linear(input_size, 4 * units, rngs=rngs) for _ in range(2)
        )
        self.forward_state, self.backward_state = (
            nnx.Linear(units, 4 * units, use_bias=False, rngs=rngs) for _ in range(2)
        )

    def __call__(self, inputs: Array, segment_ids: Array) -> tuple[Array, Array]:
        """Return the forward and the backward states, each [time, batch, units].

        Args:
          inputs: [time, batch, input_size].
          segment_ids: [time, batch] the segment that each input belongs to.
        """
        is_same_segment = (segment_ids[1:] == segment_ids[:-1])[..., None]
        boundary = jnp.zeros((1, *is_same_segment.shape[1:]), bool)
        forward_mask, backward_mask = (
            jnp.concatenate([boundary, is_same_segment]),
            jnp.concatenate([is_same_segment, boundary]),
        )
        return (
            compute_lstm_states(self.forward_state, self.forward_input(inputs), forward_mask),
            compute_lstm_states(
                self.backward_state, self.backward_input(inputs), backward_mask, reverse=True
            ),
        )


class PathModel(nnx.Module):
    """A language model of the nodes from a leaf to the root. `words` and `links` are [depth, paths]."""

    def __init__(self, dim: int, relation_count: int, units: int, rngs: nnx.Rngs) -> None:
        link_count = int(encode_link(relation_count + 1, 0))
        self.word_input = nnx.Linear(dim, units, rngs=rngs)
        self.link_input = nnx.Embed(link_count, units, rngs=rngs)
        self.lstm = BiLSTM(units, units, rngs)
        self.word_output = nnx.Linear(2 * units, dim, rngs=rngs)
        self.link_output = nnx.Linear(2 * units, link_count, rngs=rngs)

    def compute_states(self, table: Array, words: Array, links: Array) -> tuple[Array, Array]:
        """Return the upward and downward states, each [depth, paths, units] and zero past a path's end."""
        is_node = links != NO_LINK
        upward_states, downward_states = self.lstm(
            self.word_input(table[words]) + self.link_input(links), is_node
        )
        return upward_states * is_node[..., None], downward_states * is_node[..., None]

    def compute_contexts(self, table: Array, words: Array, links: Array) -> Array:
        """Return [depth, paths, 2 * units]: the upward state below each node and the downward one above."""
        upward_states, downward_states = self.compute_states(table, words, links)
        padding = jnp.zeros_like(upward_states[:1])
        return jnp.concatenate(
            [jnp.concatenate([padding, upward_states[:-1]]), jnp.concatenate([downward_states[1:], padding])],
            axis=-1,
        )

    def compute_loss(self, table: Array, words: Array, links: Array, negative_samples: Array) -> Array:
        """Return the mean over nodes of -log P(link) - log P(word) (eq. 14).

        P(word) is a sampled softmax over the true word and the [samples] table rows `negative_samples`.
        """
        contexts = self.compute_contexts(table, words, links)
        predicted_vectors = self.word_output(contexts) / table.shape[1] ** 0.5
        target_logits = jnp.sum(predicted_vectors * table[words], axis=-1, keepdims=True)
        word_log_likelihood = nnx.log_softmax(
            jnp.concatenate([target_logits, predicted_vectors @ table[negative_samples].T], axis=-1)
        )[..., 0]
        link_log_probabilities = nnx.log_softmax(self.link_output(contexts))
        link_log_likelihood = jnp.take_along_axis(link_log_probabilities, links[..., None], -1)[..., 0]
        return -jnp.mean(word_log_likelihood + link_log_likelihood, where=links != NO_LINK)

    def __call__(self, table: Array, words: Array, links: Array) -> Array:
        """Return the path feature f_p, [paths, 2 * units]: the final states of both directions."""
        upward_states, downward_states = self.compute_states(table, words, links)
        last_indices = jnp.sum(links != NO_LINK, axis=0) - 1
        return jnp.concatenate(
            [upward_states[last_indices, jnp.arange(len(last_indices))], downward_states[0]], axis=-1
        )


class Tagger(nnx.Module):
    """Maps the features of each word of a sentence to the logits of P, O and N."""

    def __init__(
        self, dim: int, relation_count: int, units: int, features: tuple[str, ...], rngs: nnx.Rngs
    ) -> None:
        self.features = features
        self.paths = PathModel(dim, relation_count, units, rngs)
        self.positions = nnx.Embed(2 * MAX_CENTRE_DISTANCE + 1, POSITION_DIM, rngs=rngs)
        feature_dims = {"word": dim, "path": 2 * units, "centre": dim, "position": POSITION_DIM}
        self.lstm = BiLSTM(sum(feature_dims[name] for name in features), units, rngs)
        self.output = nnx.Linear(units, len(TAGS), rngs=rngs)

    def __call__(self, table: Array, batch: TaggerBatch, key: Array | None = None) -> Array:
        """Return [sequences, length, 3] logits. `key` enables dropout."""
        words, links = (part.reshape(-1, part.shape[-1]).T for part in (batch.path_words, batch.path_links))
        # The path model is trained first and then frozen. XLA eliminates the unused features.
        path_features = jax.lax.stop_gradient(self.paths(table, words, links))
        feature_values = {
            "word": table[batch.words],
            "path": path_features.reshape(*batch.words.shape, -1),
            "centre": table[batch.centres],
            "position": self.positions(batch.positions),
        }
        inputs = jnp.concatenate([feature_values[name] for name in self.features], axis=-1)  # eq. 15
        if key is not None:
            inputs = nnx.Dropout(DROPOUT_RATE)(inputs, rngs=key)
        forward, backward = self.lstm(inputs.swapaxes(0, 1), batch.sentence_ids.T)
        return self.output(jnp.tanh(forward + backward)).swapaxes(0, 1)  # eq. 16 and 17


def get_named_parameters(network: nnx.Module) -> dict[str, nnx.Param]:
    nodes = nnx.iter_graph(network)
    return {".".join(map(str, path)): node for path, node in nodes if isinstance(node, nnx.Param)}


def build_tagger(
    dim: int,
    relation_count: int,
    units: int,
    features: tuple[str, ...],
    get_parameter: Callable[[str, tuple[int, ...]], np.ndarray],
) -> Tagger:
    """Build a tagger with the parameters `get_parameter(name, shape)`.

    This avoids flax's initialisers, which take seconds to compile.
    """
    network = nnx.eval_shape(lambda: Tagger(dim, relation_count, units, features, nnx.Rngs(0)))
    for name, parameter in get_named_parameters(network).items():
        parameter.set_value(jax.device_put(get_parameter(name, parameter.shape).astype(np.float32)))
    return network
