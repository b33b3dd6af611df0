"""Fits the scorer of texts."""
