"""Result tables that display their summary in a notebook."""

from slicecosim.errors import InputError
from slicecosim.storage.tables import ResultTables


class DisplayableResults(ResultTables):
    """What `slicecosim.load` returns: the tables of a run or a sweep, as data frames."""

    def __repr__(self) -> str:
        if self.is_sweep:
            content = f"{len(self.select_finished_points())} finished points"
        else:
            content = f"agents {', '.join(self.episodes['agent'].unique()) or 'unfinished'}"
        return (
            f"<slicecosim {'sweep' if self.is_sweep else 'run'} {str(self.directory)!r}: {content}>"
        )

    def _repr_html_(self) -> str:
        # Reading the tables needs neither SciPy nor matplotlib, which are slow to import.
        from slicecosim.analysis.results import Results
        from slicecosim.report.page import Page, render_headline
        from slicecosim.report.run_page import create_run_headline
        from slicecosim.report.sweep_page import create_sweep_headline

        try:
            if self.is_sweep:
                return render_headline(create_sweep_headline(self.directory))
            return render_headline(create_run_headline(Results(self.directory)))
        except InputError as error:
            return render_headline(Page("run", "", str(error), []))
