"""Estimates across runs, and how well the runs agree."""
