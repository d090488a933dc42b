"""From files to one tidy, validated table of wells."""

lazy from hookfit.assay.reading import read
lazy from hookfit.assay.wells.assay import Assay

__all__ = ["Assay", "read"]
