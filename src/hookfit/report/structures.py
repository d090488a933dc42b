"""A compound's structure, drawn from its SMILES where the optional RDKit is installed."""

from importlib.util import find_spec
from typing import Any

lazy from rdkit import Chem, rdBase
lazy from rdkit.Chem.Draw import rdMolDraw2D

from hookfit.report.slides import svg_address
from hookfit.wording import Row

_LONGEST_SMILES = 1000


def structure(annotations: Row) -> str:
    """A picture's address; empty with no SMILES column, an unreadable SMILES, or no RDKit."""
    smiles = next((text for name, text in annotations.items() if "smiles" in name.lower()), "")
    if not 0 < len(smiles) <= _LONGEST_SMILES or find_spec("rdkit") is None:
        return ""
    with rdBase.BlockLogs():
        if (molecule := Chem.MolFromSmiles(smiles)) is None:
            return ""
        drawer = rdMolDraw2D.MolDraw2DSVG(400, 150)
        options: Any = drawer.drawOptions()  # RDKit's stubs mistype its fields
        options.fixedBondLength = 26  # or a small molecule would fill the frame
        rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    drawer.FinishDrawing()
    return svg_address(drawer.GetDrawingText())
