"""From files to one tidy, validated table of wells."""

from hookfit.assay.assay import Assay
from hookfit.assay.reading import read

__all__ = ["Assay", "read"]
