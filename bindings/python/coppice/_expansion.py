"""Turns formulas into the nodes of a builder's text form."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from coppice import _core
from coppice._error import Error
from coppice._operators import Formula, Operand


class Lowered(NamedTuple):
    reference: str
    dtype: str
    kind: str = ""
    """Says that the tensor stands for a "date", a "span" between two, or a "list"."""
    column: str = ""
    """The input that it comes from, for messages."""


class Expansion:
    def __init__(self, nodes: list[dict[str, Any]], describe: Callable[[Any], Lowered]) -> None:
        """`describe` is asked about each operand that is not a formula."""
        self._nodes = nodes
        self._describe = describe
        self._lowered: dict[Operand, Lowered] = {}

    def lower(self, formula: Formula) -> Lowered:
        # A sum of many terms is too deep for recursion.
        pending: list[Operand] = [formula]
        while pending:
            value = pending.pop()
            if value in self._lowered:
                continue
            if not isinstance(value, Formula):
                self._lowered[value] = self._describe(value)
                continue
            expression, operands = value._expression, value._operands
            if waiting := [each for each in operands if each not in self._lowered]:
                pending += [value, *waiting]
            else:
                self._lowered[value] = self._add(expression, [self._lowered[x] for x in operands])
        return self._lowered[formula]

    def as_output(self, formula: Formula) -> str:
        """As from a file of formulas, a date leaves as its text and a span as seconds."""
        template = {"date": "str({})", "span": "seconds({})"}.get(self.lower(formula).kind)
        return self.lower(Formula(template, formula) if template else formula).reference

    def _add(self, expression: str, operands: list[Lowered]) -> Lowered:
        try:
            graph, result = _core.expand_formula(expression, [each[1:] for each in operands])
        except Error as error:
            columns = [f"_{i} is from {x.column!r}" for i, x in enumerate(operands) if x.column]
            raise Error(f"{', where '.join([expression, *columns])}: {error}", error.code) from None
        text = json.loads(graph.to_text())
        prefix = f"formula_{len(self._nodes)}/"
        given = {f"_{i}": operand.reference for i, operand in enumerate(operands)}

        def renamed(reference: str) -> str:
            return given.get(reference, prefix + reference)

        for node in text["nodes"]:
            inputs = [renamed(each) for each in node.get("inputs", [])]
            self._nodes.append(node | {"name": prefix + node["name"], "inputs": inputs})
        return Lowered(renamed(text["outputs"]["value"]), *result)
