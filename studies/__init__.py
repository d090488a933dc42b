"""Simulation studies too large for a book build. Each is a module with a `main()`."""
