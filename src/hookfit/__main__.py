"""`python -m hookfit` is the `hookfit` command."""

from hookfit.cli import main

if __name__ == "__main__":
    main()
