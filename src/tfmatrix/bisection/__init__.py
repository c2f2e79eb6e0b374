"""Finds the first release of a package at which a rule changes."""
