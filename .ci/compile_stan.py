"""Compile every model in stan/, two at a time, so that no test or chapter waits for another's."""

from concurrent.futures import ThreadPoolExecutor

from hookfit.engines.stan_compile import PROGRAMS, compile_program

with ThreadPoolExecutor(2) as pool:
    list(pool.map(compile_program, sorted(PROGRAMS.glob("*.stan"))))
