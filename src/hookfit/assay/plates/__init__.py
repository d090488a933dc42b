"""Plate-reader exports, and the maps and Echo reports that say what is in their wells."""
