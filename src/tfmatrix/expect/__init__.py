"""`tfmatrix expect`: brings expectation files in line with runs, and keeps their layout."""
