"""Which ops run where: a build's kernels, a model's placement, and a script's."""
