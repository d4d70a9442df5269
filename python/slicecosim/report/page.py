"""The self-contained `report.html`, and its tables and figures as separate files."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from slicecosim.cores import count_usable_cores
from slicecosim.files import write_atomically, write_text
from slicecosim.forks import Job, run_jobs
from slicecosim.report.figure import ReportFigure
from slicecosim.report.table import Table


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    conclusion: str
    headline: Sequence[Table]
    """The tables that the terminal and a notebook also show."""
    notes: Sequence[str] = ()
    details: Sequence[Table | ReportFigure] = ()
    glossaries: dict[str, list[list[str]]] = field(default_factory=dict)


def to_file_stem(title: str) -> str:
    """Return the name, without a suffix, of the files of the section called `title`."""
    return "-".join(re.findall("[a-z0-9]+", title.lower()))[:80] or "section"


def write_page(output_directory: Path, page: Page) -> None:
    """Write `report.html`, `tables/*.csv`, `tables/*.tex` and `figures/*.pdf`."""
    _encode_figures([section for section in page.details if isinstance(section, ReportFigure)])
    used_stems = set()
    for index, section in enumerate([*page.headline, *page.details]):
        stem = to_file_stem(section.title)
        while stem in used_stems:
            stem += f"-{index}"
        used_stems.add(stem)
        if isinstance(section, Table):
            write_text(output_directory / "tables" / f"{stem}.csv", section.format_csv())
            write_text(output_directory / "tables" / f"{stem}.tex", section.format_latex())
        else:
            with write_atomically(output_directory / "figures" / f"{stem}.pdf") as temporary_path:
                temporary_path.write_bytes(section.encodings["pdf"])
    write_text(output_directory / "report.html", _render_template("page.html", page))


def _encode_figures(figures: list[ReportFigure]) -> None:
    """Fill in their `encodings` on all cores. Each process loads the fonts, so it takes several."""
    job_count = min(count_usable_cores(), len(figures) // 2)
    groups = [figures[start::job_count] for start in range(job_count)]
    jobs = {
        index: Job(lambda send, group=group: [figure.encodings for figure in group])  # type: ignore[misc]
        for index, group in enumerate(groups)
    }
    for index, results in run_jobs(jobs).items():
        for figure, encodings in zip(groups[index], results, strict=True):
            vars(figure)["encodings"] = encodings


def render_headline(page: Page) -> str:
    """Return the summary sentence and the headline tables of `page` as an HTML fragment."""
    return _render_template("headline.html", page)


def _render_template(name: str, page: Page) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("slicecosim.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template(name).render(page=page)
