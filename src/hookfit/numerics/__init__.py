"""Compiled arithmetic that the fast engine and the models share."""
