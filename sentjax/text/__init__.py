"""Reads files into texts and labels, and converts texts to tokens and part-of-speech tags."""
