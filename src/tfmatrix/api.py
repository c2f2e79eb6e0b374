"""All that rules and backends import, ours or a vendor's."""

from tfmatrix.backends import Backend, backend_class
from tfmatrix.emulation.machine import MIB, Card, Discovery

__all__ = ["MIB", "Backend", "Card", "Discovery", "backend_class"]
