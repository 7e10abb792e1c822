"""The section of a chapter that gives the value as a formula in one parameter."""
