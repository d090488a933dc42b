"""From files to one tidy, validated table of wells."""

from hookfit.assay.reading import read
from hookfit.assay.wells.assay import Assay

__all__ = ["Assay", "read"]
