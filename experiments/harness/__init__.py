"""Shared code of the benchmarks: input files, peer trainers and process measurement."""
