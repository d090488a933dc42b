"""Compile every model in stan/ ahead of the tests and the book, sharing one precompiled header."""

import os
from concurrent.futures import ThreadPoolExecutor

from hookfit.engines.stan_compile import PROGRAMS, compile_program

# conda-forge's CmdStan turns this off, since it writes into the environment. Ours is our own.
os.environ["MAKEFLAGS"] = "PRECOMPILED_HEADERS=true"

first, *others = sorted(PROGRAMS.glob("*.stan"))
compile_program(first)  # alone, because it also builds the header
with ThreadPoolExecutor(2) as pool:
    list(pool.map(compile_program, others))
