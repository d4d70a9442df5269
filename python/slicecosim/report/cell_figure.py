"""The PRB use of each cell over an episode."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from slicecosim.analysis.results import Results
from slicecosim.report.figure import MAX_SLICE_PANELS, ReportFigure, draw_panels


def create_prb_heat_maps(results: Results) -> list[ReportFigure]:
    first = results.select_episodes(results.agents[0]).iloc[0]
    if "cell_prb_use" not in first or len(first["cell_prb_use"]) <= len(first["cell_window_steps"]):
        return []  # no RAN, or one cell
    agents = results.agents[:MAX_SLICE_PANELS]
    time_label, step_length = results.description["charts"]["time_axis"]

    def draw_agent(axes: Axes, agent: str) -> None:
        episode = results.select_episodes(agent).iloc[0]
        steps = episode["cell_window_steps"]
        prb_use = episode["cell_prb_use"].reshape(len(steps), -1).T
        extent = 0, steps[0] * len(steps) * step_length, -0.5, len(prb_use) - 0.5
        axes.grid(False)
        image = axes.imshow(
            prb_use,
            vmin=0,
            vmax=1,
            extent=extent,
            origin="lower",
            aspect="auto",
            interpolation="none",
        )
        axes.set_xlim(right=steps.sum() * step_length)
        if agent == agents[-1]:
            axes.figure.colorbar(image, pad=0.02)
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set(title=agent, xlabel=time_label, ylabel="cell")

    caption = (
        "Fraction of each cell's PRBs in use in the first evaluation episode. With traffic in "
        "both directions, it is the mean of the two."
    )
    figure = draw_panels(agents, draw_agent, {})
    return [ReportFigure("PRB use by cell", caption, figure)]
