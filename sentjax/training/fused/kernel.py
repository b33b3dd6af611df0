"""Generates the source of a stream's kernel, which consists of gathers, dot products and scatters.

The kernel first resolves the row offsets for a tile of examples. Then, for each example, it computes every
gradient from the old values before it applies any update. In the generated source, `offsets<r>` contains the
row offsets of read r, without padding, and `columns<r>` their column indices in the example's id field. The
current example has `row_count<r>` of them, starting at `base<r>`.

`_emit_*` methods append statements to the source, and `_format_*` methods return source expressions.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import jax
import numpy as np

from sentjax.training.fused.simd import CHUNK_WIDTH, round_up_to_chunk
from sentjax.training.fused.storage import compute_row_stride
from sentjax.training.fused.tracing import JaxprTranslator, UntraceableError
from sentjax.training.optimizers import LinearTransformation
from sentjax.training.plan import Stream, Table, TableState
from sentjax.training.terms import Concat, LinkTerm, Rows, Shared, Sum, Term

# IDS_PER_TILE is approximate. Prefetch distances are in examples for lookups, and in rows for tables.
IDS_PER_TILE, EXAMPLE_PREFETCH_DISTANCE, ROW_PREFETCH_DISTANCE = 1 << 14, 4, 12
# Scratch buffers are on the stack, and row operations are unrolled, so both sizes are limited.
MAX_SCRATCH_FLOATS, MAX_ROW_WIDTH = 1 << 17, 1 << 13
_UNPOOLED_READS = (Rows, Shared)  # at batch size 1, `Shared` is equivalent to `Rows`
HEADER = """\
import numpy as np
from numba import carray
from sentjax.utils.cache import cached_njit
from sentjax.training.fused.simd import *
from sentjax.training.fused.storage import aligned_empty, resolve_copy_offsets

@cached_njit(nogil=True, error_model="numpy")"""


class KernelGenerator:
    """Generates `train(example_count, progress, constants, totals, copy_counts, *fields, *tables)`.

    Args:
      stream: the stream to train on. Each of its terms must be a `LinkTerm`.
      tables: the plan's tables.
      shapes: the shape of each field in one example, including lookup fields.
    """

    def __init__(self, stream: Stream, tables: Mapping[str, Table], shapes: Mapping[str, tuple[int, ...]]):
        for term in stream.terms:
            if type(term).compute_loss is not LinkTerm.compute_loss:
                raise UntraceableError(f"the term '{term.name}', which is not a LinkTerm")
        for read in stream.reads:
            if type(read) not in (*_UNPOOLED_READS, Concat, Sum):
                raise UntraceableError(f"a read of type {type(read).__name__}")
        if (width := max(tables[name].shape[1] for name in stream.tables)) > MAX_ROW_WIDTH:
            raise UntraceableError(f"rows of {width:,} floats")
        self.stream, self.tables, self.shapes = stream, tables, shapes
        self.fields = sorted(shapes)
        self.read_indices = {read: index for index, read in enumerate(stream.reads)}
        self.left_reads = list(dict.fromkeys(term.reads[0] for term in stream.terms))
        self.table_indices = {name: index for index, name in enumerate(tables)}
        self.translator = JaxprTranslator()
        self.declarations: list[str] = []
        self.lines: list[str] = []
        self.indent_level = 0
        self.source = self._generate_source()
        self.constants = np.array(self.translator.constants, np.float32)

    def _generate_source(self) -> str:
        slot_count = " + ".join(self._format_column_count(read.ids) for read in self.read_indices)
        self._add_declarations(f"tile_size = max(1, min(512, {IDS_PER_TILE} // ({slot_count})))")
        with self._emit_block("for tile_start in range(0, example_count, tile_size)"):
            for read in self.read_indices:
                self._emit_row_lookup(read)
            with self._emit_example_loop(self.fields):
                self._emit_step()
        arguments = [f"field{index}" for index in range(len(self.fields))]
        arguments += [
            f"table{t}, copies{t}, slots{t}, trainable_mask{t}" for t in self.table_indices.values()
        ]
        constant_lines = [
            f"constant{index} = constants[{index}]" for index in range(len(self.translator.constants))
        ]
        body = "".join(f"\n    {line}" for line in [*constant_lines, *self.declarations, *self.lines])
        return (
            f"{HEADER}\ndef train(example_count, progress, constants, totals, copy_counts, "
            f"{', '.join(arguments)}):{body}\n"
        )

    def _emit_lines(self, *lines: str) -> None:
        self.lines += ["    " * self.indent_level + line for line in lines]

    @contextmanager
    def _emit_block(self, header: str) -> Iterator[None]:
        self._emit_lines(f"{header}:")
        self.indent_level += 1
        yield
        self.indent_level -= 1

    def _add_declarations(self, *lines: str) -> None:
        self.declarations += [line for line in lines if line not in self.declarations]

    def _declare_scratch(self, name: str, size: int) -> str:
        if size > MAX_SCRATCH_FLOATS:
            raise UntraceableError(f"a window of {size:,} floats")
        self._add_declarations(
            f"{name} = carray(stack_zeros({round_up_to_chunk(size)}), {round_up_to_chunk(size)})"
        )
        return name

    @contextmanager
    def _emit_example_loop(self, fields: Sequence[str]) -> Iterator[None]:
        """Emit a loop over the tile's examples, within which `_format_field` can read `fields`."""
        keys = {name: x.key for name, x in self.stream.lookups.items() if name in fields and x.key}
        with self._emit_block("for e in range(tile_start, min(example_count, tile_start + tile_size))"):
            self._emit_lines(f"prefetch_index = min(example_count - 1, e + {EXAMPLE_PREFETCH_DISTANCE})")
            for name, key in keys.items():
                f, size = self.fields.index(name), self._format_column_count(name)
                chunk_count = 2 if self.shapes[name] else 1
                self._emit_lines(
                    f"prefetch(field{f}, {self._format_key(key, 'prefetch_index')} * {size}, "
                    f"{chunk_count * CHUNK_WIDTH})"
                )
                # Load the key once: LLVM must assume that any store may alias it.
                self._emit_lines(f"key{f} = {self._format_key(key, 'e')}")
            yield

    def _format_key(self, name: str, example: str) -> str:
        lookup = self.stream.lookups.get(name)
        if lookup:
            example = self._format_key(lookup.key, example) if lookup.key else "0"
        return f"field{self.fields.index(name)}[{example}]"

    def _format_field(self, name: str, column: str = "0") -> str:
        """The current example's value of field `name`, at `column` if the field is an array."""
        f, lookup = self.fields.index(name), self.stream.lookups.get(name)
        example = "np.uint64(e)" if lookup is None else f"key{f}" if lookup.key else "0"
        return f"field{f}[{example}{f', {column}' if self.shapes[name] else ''}]"

    def _format_column_count(self, name: str) -> str:
        """Evaluated at run time, so that a different corpus can reuse the compiled kernel."""
        return f"field{self.fields.index(name)}.shape[1]" if self.shapes[name] else "1"

    def count_slots(self, read: Rows) -> int:
        return int(np.prod(self.shapes[read.ids]))

    def _get_row_width(self, read: Rows) -> int:
        return round_up_to_chunk(self.tables[read.table].shape[1])

    def _get_vector_width(self, read: Rows) -> int:
        """Return the padded width of the vectors that `read` yields."""
        return round_up_to_chunk(
            self.tables[read.table].shape[1] * (self.count_slots(read) if type(read) is Concat else 1)
        )

    def _count_vectors(self, read: Rows) -> tuple[str, int]:
        """Return an expression for the read's vector count, and a static upper bound.

        The bound is rounded up, so that it rarely differs between corpora.
        """
        if type(read) not in _UNPOOLED_READS:
            return "1", 1
        return (
            f"row_count{self.read_indices[read]}",
            round_up_to_chunk(self.count_slots(read)) if self.count_slots(read) > 1 else 1,
        )

    def _format_offset(self, read: Rows, index: str) -> str:
        return f"offsets{self.read_indices[read]}[np.uint64(base{self.read_indices[read]} + {index})]"

    def _format_column(self, read: Rows, index: str) -> str:
        return f"columns{self.read_indices[read]}[np.uint64(base{self.read_indices[read]} + {index})]"

    def _format_row(self, read: Rows, index: str) -> str:
        return (
            f"load(copies{self.table_indices[read.table]}, {self._format_offset(read, index)}, "
            f"{self._get_row_width(read)})"
        )

    def _emit_prefetch(self, read: Rows, index: str) -> None:
        """Prefetch one later row per row used, to overlap memory latency with computation."""
        prefetch_offset, stride = (
            self._format_offset(read, f"{index} + {ROW_PREFETCH_DISTANCE}"),
            compute_row_stride(self.tables[read.table]),
        )
        self._emit_lines(f"prefetch(copies{self.table_indices[read.table]}, {prefetch_offset}, {stride})")

    def _emit_row_lookup(self, read: Rows) -> None:
        r, t, slot_count = (
            self.read_indices[read],
            self.table_indices[read.table],
            self._format_column_count(read.ids),
        )
        self._add_declarations(
            f"offsets{r} = np.zeros(tile_size * {slot_count} + {ROW_PREFETCH_DISTANCE}, np.int64)",
            f"columns{r} = np.empty(tile_size * {slot_count}, np.uint32)",
            f"ends{r} = np.zeros(tile_size + 1, np.int64)",
        )
        self._emit_lines("id_count = 0")
        with self._emit_example_loop([read.ids]):
            with self._emit_block(f"for j in range({slot_count})"):
                self._emit_lines(f"row_id = {self._format_field(read.ids, 'j')}")
                self._emit_lines(
                    f"offsets{r}[np.uint64(id_count)], columns{r}[np.uint64(id_count)] = row_id, j",
                    "id_count += row_id >= 0",
                )
            self._emit_lines(f"ends{r}[e - tile_start + 1] = id_count")
        stride = compute_row_stride(self.tables[read.table])
        with self._emit_block(
            f"if not resolve_copy_offsets(offsets{r}[:id_count], table{t}, copies{t}, slots{t}, "
            f"copy_counts[{t}:], {stride})"
        ):
            self._emit_lines(f"raise IndexError({f'an id in {read.ids} is out of range for its table'!r})")

    def _emit_step(self) -> None:
        for read, r in self.read_indices.items():
            self._emit_lines(f"base{r} = ends{r}[np.uint64(e - tile_start)]")
            self._emit_lines(f"row_count{r} = ends{r}[np.uint64(e - tile_start + 1)] - base{r}")
            if read in self.left_reads or type(read) not in _UNPOOLED_READS:
                self._emit_gather(read)
        # Emit all dot products first, so that the CPU can evaluate the link functions in parallel.
        for index, term in enumerate(self.stream.terms):
            self._emit_dot_products(index, term)
        for index, term in enumerate(self.stream.terms):
            self._emit_link(index, term)
        for left in self.left_reads:
            self._emit_left_gradient(left)
        for index, term in enumerate(self.stream.terms):
            self._emit_right_update(index, term)
        for left in self.left_reads:
            with self._emit_block(f"for i in range({self._count_vectors(left)[0]})"):
                self._emit_lines(
                    f"pooled_gradient = load(left_gradient{self.read_indices[left]}, "
                    f"i * {self._get_vector_width(left)}, {self._get_vector_width(left)})"
                )
                self._emit_scatter(left, "i")
        for name in self.stream.tables:
            if self._needs_gradient_sum(name):
                self._emit_pending_updates(name)

    def _emit_gather(self, read: Rows) -> None:
        """Copy a read's vectors to `vector<r>`, so that updates of the table do not affect them."""
        r, width = self.read_indices[read], self._get_vector_width(read)
        size = self._count_vectors(read)[1] * width
        vector = self._declare_scratch(f"vector{r}", size + (CHUNK_WIDTH if type(read) is Concat else 0))
        if isinstance(read, Sum):
            self._emit_lines(f"sum{r} = full(0.0, {width})")
            with self._emit_block(f"for j in range(row_count{r})"):
                self._emit_prefetch(read, "j")
                self._emit_lines(
                    f"sum{r} = add(sum{r}, {self._format_scaled(read, self._format_row(read, 'j'))})"
                )
            self._emit_lines(f"store({vector}, 0, sum{r})")
            return
        offset = f"j * {width}"
        if isinstance(read, Concat):
            # Each row overwrites the zero padding of the previous row.
            offset = f"{self._format_column(read, 'j')} * {self.tables[read.table].shape[1]}"
            with self._emit_block(f"if row_count{r} < {self.count_slots(read)}"):
                self._emit_lines(f"store({vector}, 0, full(0.0, {width}))")
        with self._emit_block(f"for j in range(row_count{r})"):
            self._emit_prefetch(read, "j")
            self._emit_lines(f"store({vector}, {offset}, {self._format_row(read, 'j')})")

    def _format_scaled(self, read: Sum, vector: str) -> str:
        """`vector` multiplied by the weight of row j of a `Sum`."""
        return (
            f"mul({vector}, {self._format_field(read.scale, self._format_column(read, 'j'))})"
            if read.scale
            else vector
        )

    def _format_vector(self, read: Rows, index: str) -> str:
        if read in self.left_reads or type(read) not in _UNPOOLED_READS:
            return (
                f"load(vector{self.read_indices[read]}, {index} * {self._get_vector_width(read)}, "
                f"{self._get_vector_width(read)})"
            )
        return self._format_row(read, index)

    def _format_masked_vector(self, term: Term, read: Rows, index: str) -> str:
        """Vector `index` of `read`, with the entries beyond the term's `Rows.width` zeroed."""
        if len({self._get_vector_width(x) for x in term.reads}) > 1:
            raise UntraceableError(f"the term '{term.name}', whose two tables differ in width")
        if not (masked_width := min((x.width for x in term.reads if x.width), default=0)):
            return self._format_vector(read, index)
        mask, width = f"width_mask{masked_width}_{self._get_vector_width(read)}", self._get_vector_width(read)
        self._add_declarations(f"{mask} = (np.arange({width}) < {masked_width}).astype(np.float32)")
        return f"mul({self._format_vector(read, index)}, load({mask}, 0, {width}))"

    def _declare_link_buffers(self, index: int, term: Term) -> list[str]:
        """Declare one buffer for the pairs' dot products, and then one for each of `term.fields`."""
        names = [
            f"derivatives{index}",
            *(f"argument{index}_{field_index}" for field_index in range(len(term.fields))),
        ]
        size = self._count_vectors(term.reads[0])[1] * self._count_vectors(term.reads[1])[1]
        return [self._declare_scratch(name, size) for name in names]

    def _emit_dot_products(self, index: int, term: Term) -> None:
        (left, right), (product, *arguments) = term.reads, self._declare_link_buffers(index, term)
        left_count, right_count = self._count_vectors(left)[0], self._count_vectors(right)[0]
        column = self._format_column(right, "k") if type(right) in _UNPOOLED_READS else "0"
        with self._emit_block(f"for i in range({left_count})"):
            self._emit_lines(f"left = {self._format_masked_vector(term, left, 'i')}")
            with self._emit_block(f"for k in range({right_count})"):
                if type(right) in _UNPOOLED_READS:
                    self._emit_prefetch(right, "k")
                self._emit_lines(f"pair_index = np.uint64(i * {right_count} + k)")
                self._emit_lines(
                    f"{product}[pair_index] = reduce_sum(mul(left, {self._format_vector(right, 'k')}))"
                )
                for argument, name in zip(arguments, term.fields, strict=True):
                    self._emit_lines(f"{argument}[pair_index] = {self._format_field(name, column)}")

    def _emit_link(self, index: int, term: Term) -> None:
        """Replace each dot product in `derivatives<index>` with the weighted derivative of the link."""
        names, (left_count, right_count) = (
            self._declare_link_buffers(index, term),
            (self._count_vectors(x)[0] for x in term.reads),
        )
        self._add_declarations("lane_indices = np.arange(16).astype(np.float32)")
        self._emit_lines(
            f"pair_count = {left_count} * {right_count}", f"totals[{index}, 1] += pair_count > 0"
        )
        with self._emit_block(f"for chunk_start in range(0, pair_count, {CHUNK_WIDTH})"):
            lines, (loss, derivative) = self.translator.inline_function(
                jax.value_and_grad(term.loss),
                np.zeros(len(names), np.float32).tolist(),
                [f"load({name}, chunk_start, {CHUNK_WIDTH})" for name in names],
                CHUNK_WIDTH,
            )
            self._emit_lines(
                *lines,
                f"valid_mask = greater(pair_count - chunk_start, load(lane_indices, 0, {CHUNK_WIDTH}))",
            )
            self._emit_lines(f"totals[{index}, 0] += reduce_sum(where(valid_mask, {loss}, 0.0))")
            weighted = f"mul({derivative}, {self.translator.add_constant(term.weight)})"
            self._emit_lines(f"store({names[0]}, chunk_start, where(valid_mask, {weighted}, 0.0))")

    def _emit_left_gradient(self, left: Rows) -> None:
        """Store each left vector's gradient, summed over all its terms, in `left_gradient<r>`."""
        width, (left_count, max_left_count) = self._get_vector_width(left), self._count_vectors(left)
        gradient_buffer = self._declare_scratch(
            f"left_gradient{self.read_indices[left]}",
            max_left_count * width + (CHUNK_WIDTH if type(left) is Concat else 0),
        )
        with self._emit_block(f"for i in range({left_count})"):
            self._emit_lines(f"pooled_gradient = full(0.0, {width})")
            for index, term in enumerate(self.stream.terms):
                if term.reads[0] == left:
                    self._emit_gradient_sum(index, term, term.reads[1], "k")
            self._emit_lines(f"store({gradient_buffer}, i * {width}, pooled_gradient)")

    def _emit_right_update(self, index: int, term: Term) -> None:
        left, right = term.reads
        with self._emit_block(
            f"for k in range({self._count_vectors(right)[0]} if {self._count_vectors(left)[0]} else 0)"
        ):
            self._emit_lines(f"pooled_gradient = full(0.0, {self._get_vector_width(right)})")
            self._emit_gradient_sum(index, term, left, "i")
            self._emit_scatter(right, "k")

    def _emit_gradient_sum(self, index: int, term: Term, other_read: Rows, counter: str) -> None:
        derivative = f"derivatives{index}[np.uint64(i * {self._count_vectors(term.reads[1])[0]} + k)]"
        with self._emit_block(f"for {counter} in range({self._count_vectors(other_read)[0]})"):
            self._emit_lines(
                "pooled_gradient = add(pooled_gradient, "
                f"mul({self._format_masked_vector(term, other_read, counter)}, {derivative}))"
            )

    def _emit_scatter(self, read: Rows, index: str) -> None:
        """Propagate `pooled_gradient`, the gradient of vector `index` of `read`, to its source rows."""
        r = self.read_indices[read]
        if type(read) in _UNPOOLED_READS:
            return self._emit_row_gradient(read.table, self._format_offset(read, index), "pooled_gradient")
        gradient = "pooled_gradient"
        if isinstance(read, Concat):
            concat_buffer, width = (
                self._declare_scratch(f"concat_gradient{r}", self._get_vector_width(read) + CHUNK_WIDTH),
                self._get_row_width(read),
            )
            self._emit_lines(f"store({concat_buffer}, 0, pooled_gradient)")
            row_gradient = (
                f"load({concat_buffer}, {self._format_column(read, 'j')} * "
                f"{self.tables[read.table].shape[1]}, {width})"
            )
            gradient = (
                f"mul({row_gradient}, load(trainable_mask{self.table_indices[read.table]}, 0, {width}))"
            )
        elif isinstance(read, Sum):
            gradient = self._format_scaled(read, gradient)
        with self._emit_block(f"for j in range(row_count{r})"):
            self._emit_row_gradient(read.table, self._format_offset(read, "j"), gradient)

    def _get_table_reads(self, name: str) -> list[Rows]:
        reads = self.left_reads + [term.reads[1] for term in self.stream.terms]
        return [read for read in reads if read.table == name]

    def _needs_gradient_sum(self, name: str) -> bool:
        """Whether the gradients of duplicate ids must be summed before the optimizer update."""
        return (
            not isinstance(self.tables[name].optimizer, LinearTransformation)
            and sum(map(self.count_slots, self._get_table_reads(name))) > 1
        )

    def _emit_row_gradient(self, name: str, offset: str, gradient: str) -> None:
        if not self._needs_gradient_sum(name):
            return self._emit_row_update(name, offset, gradient)
        t, table = self.table_indices[name], self.tables[name]
        width, stride = round_up_to_chunk(table.shape[1]), compute_row_stride(table)
        slot_count = " + ".join(self._format_column_count(read.ids) for read in self._get_table_reads(name))
        self._add_declarations(
            f"gradient_sums{t} = aligned_empty(({slot_count}) * {width})",
            f"pending_rows{t} = np.empty({slot_count}, np.uint64)",
            f"pending_indices{t} = np.full(len(copies{t}) // {stride}, -1, np.int32)",
            f"pending_count{t} = 0",
        )
        self._emit_lines(
            f"copy_index = np.uint64({offset}) // np.uint64({stride})",
            f"pending_index = pending_indices{t}[copy_index]",
        )
        with self._emit_block("if pending_index < 0"):
            self._emit_lines(
                f"store(gradient_sums{t}, pending_count{t} * {width}, {gradient})",
                f"pending_rows{t}[pending_count{t}] = copy_index",
            )
            self._emit_lines(f"pending_indices{t}[copy_index] = pending_count{t}", f"pending_count{t} += 1")
        with self._emit_block("else"):
            self._emit_lines(
                f"store(gradient_sums{t}, pending_index * {width}, "
                f"add(load(gradient_sums{t}, pending_index * {width}, {width}), {gradient}))"
            )

    def _emit_pending_updates(self, name: str) -> None:
        t, table = self.table_indices[name], self.tables[name]
        width = round_up_to_chunk(table.shape[1])
        with self._emit_block(f"for j in range(pending_count{t})"):
            self._emit_lines(f"pending_indices{t}[pending_rows{t}[j]] = -1")
            self._emit_row_update(
                name,
                f"np.int64(pending_rows{t}[j]) * {compute_row_stride(table)}",
                f"load(gradient_sums{t}, j * {width}, {width})",
            )
        self._emit_lines(f"pending_count{t} = 0")

    def _emit_row_update(self, name: str, offset: str, gradient: str) -> None:
        """Apply the table's optax transformation to one row and the optimizer state stored after it."""
        t, table = self.table_indices[name], self.tables[name]
        width = round_up_to_chunk(table.shape[1])
        row = jax.ShapeDtypeStruct((1, table.shape[1]), np.float32)
        state = TableState(row, jax.eval_shape(table.optimizer.init, row))
        leaf_offsets: Sequence[Any] = range(0, compute_row_stride(table), width)
        if table.constants:
            gradient = f"mul({gradient}, load(trainable_mask{t}, 0, {width}))"
        self._emit_lines(f"row_offset = {offset}", f"gradient = {gradient}")
        self._emit_lines(
            *(
                f"old_values{leaf_offset} = load(copies{t}, row_offset + {leaf_offset}, {width})"
                for leaf_offset in leaf_offsets
            )
        )
        lines, (update, *new_state) = self.translator.inline_function(
            table.update,
            [row, state, 1.0, 0.0],
            [
                "gradient",
                *(f"old_values{leaf_offset}" for leaf_offset in leaf_offsets),
                f"full(1.0, {width})",
                f"full(progress, {width})",
            ],
            width,
        )
        if table.constants:
            update = f"mul({update}, load(trainable_mask{t}, 0, {width}))"
        new_values = [f"add(old_values0, {update})", *new_state]
        self._emit_lines(
            *lines,
            *(
                f"store(copies{t}, row_offset + {leaf_offset}, {value})"
                for leaf_offset, value in zip(leaf_offsets, new_values, strict=True)
            ),
        )
