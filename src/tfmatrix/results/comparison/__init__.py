"""What changed between two runs. runs.py is the way in."""
