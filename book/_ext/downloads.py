"""Make a page's download button save its source, even when the book is opened from disk.

A browser shows a linked `file:` address and will not save it, but it does save a `data:` one.
"""

import base64
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx


def _embed_source(app: Sphinx, page: str, _: str, context: dict[str, Any], __: Any) -> None:
    for group in context.get("header_buttons", ()):
        for button in group.get("buttons", ()):
            if button["label"] == "download-source-button":
                source = Path(app.env.doc2path(page))
                content = base64.b64encode(source.read_bytes()).decode()
                address = f"data:application/octet-stream;base64,{content}"
                link = f"{{href: '{address}', download: '{source.name}'}}"
                del button["url"]
                button["type"] = "javascript"
                button["javascript"] = f"Object.assign(document.createElement('a'), {link}).click()"


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("html-page-context", _embed_source, priority=600)  # after the theme's buttons
    return {"parallel_read_safe": True}
