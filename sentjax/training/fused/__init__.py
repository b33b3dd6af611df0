"""The fused engine: per-example updates on every CPU core, in a numba kernel generated from the plan."""
