"""The pytest plugin: isolation, fixtures and placement evidence. Runs on Python 3.7."""
