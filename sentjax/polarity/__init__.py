"""Estimates of word polarity from labels, seed words and pretrained encoders."""
