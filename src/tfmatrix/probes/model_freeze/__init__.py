"""Prepares a model as a converter does, for a backend that has no TensorFlow of its own."""
