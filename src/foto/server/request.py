"""The fields of a request, checked as they are read."""

from collections.abc import Mapping
from typing import Any, TypeVar

from foto.errors import InputError

Value = TypeVar("Value")


class Request:
    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def get(self, name: str, kind: type[Value]) -> Value:
        if type(value := self.fields.get(name)) is not kind:
            raise InputError(f"The request lacks '{name}', or it is of the wrong type.")
        return value

    def optional(self, name: str, kind: type[Value]) -> Value | None:
        return None if self.fields.get(name) is None else self.get(name, kind)

    def each(self, name: str, kind: type[Value]) -> list[Value]:
        return [Request({name: value}).get(name, kind) for value in self.optional(name, list) or []]
