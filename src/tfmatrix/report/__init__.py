"""Turns records into terminal, Markdown, HTML and JUnit reports."""
