"""Reading typed numbers, checking arguments, and wording what is wrong with them."""

from derive.inputs import lists
from derive.inputs.arguments import Amount, amount, cost, decimal_places, exact, integer, whole
from derive.inputs.text import (
    describe,
    listing,
    one_line,
    paragraphs,
    quote,
    suggest,
    without_controls,
)
from derive.inputs.typed_numbers import THOUSANDS, Written, as_one_number, doubt_points, read_number

__all__ = [
    "THOUSANDS",
    "Amount",
    "Written",
    "amount",
    "as_one_number",
    "cost",
    "decimal_places",
    "describe",
    "doubt_points",
    "exact",
    "integer",
    "listing",
    "lists",
    "one_line",
    "paragraphs",
    "quote",
    "read_number",
    "suggest",
    "whole",
    "without_controls",
]
