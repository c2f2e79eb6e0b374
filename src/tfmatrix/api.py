"""All that rules and backends import, ours or a vendor's."""

from tfmatrix import sources
from tfmatrix.backends import Backend, backend_class
from tfmatrix.emulation.machine import MIB, Card, Discovery
from tfmatrix.emulation.machine import THE_HOST as HOST
from tfmatrix.harness.modes import short_name
from tfmatrix.harness.ops import Op, add, matmul, poisson

__all__ = [
    "HOST",
    "MIB",
    "Backend",
    "Card",
    "Discovery",
    "Op",
    "add",
    "backend_class",
    "matmul",
    "poisson",
    "short_name",
    "sources",
]
