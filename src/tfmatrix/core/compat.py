"""Typing names that Python 3.7 lacks. There they are placeholders: nothing reads annotations."""

import sys

if sys.version_info >= (3, 8):
    from typing import Literal, Protocol, TypedDict
else:
    Protocol = object

    class Literal:
        def __class_getitem__(cls, values: object) -> type:
            return str

    class TypedDict(dict):
        def __init_subclass__(cls, total: bool = True) -> None:
            pass


__all__ = ["Literal", "Protocol", "TypedDict"]
