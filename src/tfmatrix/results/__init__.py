"""The run record, its statuses, expectations, and the comparison of runs."""
