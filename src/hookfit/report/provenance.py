"""How the results were made, for the page and the workbook."""

lazy from hookfit.results.results import Results


def provenance_facts(results: Results) -> list[tuple[str, str]]:
    """The command, input hashes, settings and versions, each under a label."""
    record = results.provenance

    def joined(values: dict[str, object], sign: str) -> str:
        return ", ".join(f"{k}{sign}{value}" for k, value in values.items() if value is not None)

    return [
        ("Command", record["command"] or "none: made with hookfit.fit in Python"),
        ("Fitted (UTC)", record["created"].replace("T", " ").removesuffix("+00:00")),
        *((f"SHA-256 of {name}", digest) for name, digest in record["inputs"].items()),
        ("Settings", joined(record["settings"], " = ")),
        ("Versions", joined(record["versions"], " ")),
    ]
