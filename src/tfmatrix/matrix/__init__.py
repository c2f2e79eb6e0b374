"""Reads and checks matrix.yaml, and derives the tox and GitHub views of it."""
