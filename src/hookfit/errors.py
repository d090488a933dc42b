"""The errors that hookfit raises on purpose. The command prints them without a traceback."""


class HookfitError(Exception):
    """Something the user can put right; the message says what and how."""


class InputError(HookfitError, ValueError):
    """A file, table or option that cannot be used as it stands."""


class FitError(HookfitError):
    """One curve cannot be fitted. A screen records the reason and goes on."""
