"""Which ops run where: the kernel census and the check of a model."""
