"""The words in which a census answers for an op and a dtype."""

DEVICE = "device"
HOST_MEMORY = "host-memory"
CPU = "cpu"
# Best first.
STATES = (DEVICE, HOST_MEMORY, CPU)
# Stands for the dtype of an op that has none.
NO_DTYPE = "*"
