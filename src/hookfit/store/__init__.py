"""Results on disk: draws in chunks, tables, and the folder that keeps them safe."""

from hookfit.store.spreadsheet import csv_bytes

__all__ = ["csv_bytes"]
