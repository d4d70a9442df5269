"""A page as Markdown, for the manual."""

import re
from pathlib import Path

from slicecosim.files import write_atomically
from slicecosim.report.page import Page, to_file_stem
from slicecosim.report.table import Table


def render_markdown(page: Page, image_directory: Path) -> str:
    """Return `page` as Markdown, and write its figures to `image_directory`, beside that file."""
    blocks = [f"# {page.title}", page.subtitle, page.conclusion, *page.notes]
    for section in (*page.headline, *page.details):
        blocks += [f"## {section.title}", _escape_markdown(section.caption)]
        if isinstance(section, Table):
            rows = [section.columns, ["---"] * len(section.columns), *section.text_rows]
            blocks.append(
                "\n".join(f"| {' | '.join(map(_escape_markdown, row))} |" for row in rows)
            )
            continue
        file_name = f"{to_file_stem(section.title)}.png"
        with write_atomically(image_directory / file_name) as temporary_path:
            temporary_path.write_bytes(section.encode("png"))
        blocks.append(f"![{section.title}]({image_directory.name}/{file_name})")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\|<*\[])", r"\\\1", text)
