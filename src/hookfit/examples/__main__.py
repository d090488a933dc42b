"""`python -m hookfit.examples` simulates the example files again."""

from hookfit.examples import FOLDER
from hookfit.examples.recipes import simulate_files

for name, text in simulate_files().items():
    (FOLDER / name).write_bytes(text.encode())
    print(FOLDER / name)
