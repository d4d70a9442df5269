"""Writes docs/validation.md."""

from pathlib import Path

from slicecosim.files import write_text
from slicecosim.report.markdown import render_markdown
from slicecosim.report.page import Page
from slicecosim.simulator.describe import describe_scenario
from validation import radio_sections, sections

DOCS = Path(__file__).parents[1] / "docs"

page = Page(
    "Validation",
    f"Written by `scripts/validate`, with ns-3 {describe_scenario('qos', {}).ns3_version}. "
    "The tests run a short version of each check.",
    "[The radio model](radio.md#not-modelled) lists what is not modelled, and "
    "`validation/references/README.md` the sources of the reference values.",
    [],
    details=[
        *radio_sections.create_calibration_sections(),
        *sections.create_link_sections(),
        *radio_sections.create_lena_cell_sections(),
        *radio_sections.create_coloran_sections(),
        *radio_sections.create_urllc_sections(),
        *radio_sections.create_subband_sections(),
        *radio_sections.create_overload_sections(),
        *sections.create_fidelity_sections(),
        *sections.create_formula_sections(),
        *sections.create_slice_policy_sections(),
        *sections.create_packet_sections(),
    ],
)
write_text(DOCS / "validation.md", render_markdown(page, DOCS / "validation"))
