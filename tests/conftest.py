import contextlib
import json
import os
from pathlib import Path

import hypothesis
import pytest

import slicecosim
from slicecosim.cli.main import main

ROOT = Path(__file__).parents[1]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25)
hypothesis.settings.load_profile("seeded")


# The test processes already fill the cores. Tests of concurrency ask for more.
os.environ["SLICECOSIM_CORES"] = "1"


@pytest.fixture
def test_simulator(monkeypatch):
    """The real simulator, with the scenarios of tests/cpp/scenarios loaded."""
    monkeypatch.setenv("SLICECOSIM_PLUGINS", str(ROOT / "build/tests/cpp/libtest-scenarios.so"))


@pytest.fixture(scope="session")
def data():
    if "SLICECOSIM_DATA" not in os.environ:
        pytest.skip("SLICECOSIM_DATA is not set")
    return Path(os.environ["SLICECOSIM_DATA"]).absolute()


@pytest.fixture
def make():
    """`slicecosim.make`, or `make_vec` given `num_envs`; closed when the test ends."""
    with contextlib.ExitStack() as stack:

        def make(scenario, **settings):
            maker = slicecosim.make_vec if "num_envs" in settings else slicecosim.make
            return stack.enter_context(contextlib.closing(maker(scenario, **settings)))

        yield make


@pytest.fixture
def run(tmp_path, monkeypatch, request):
    """Runs the command line in an empty directory and returns the run's summary."""
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("figures"):
        monkeypatch.setattr("slicecosim.report.run_page.create_run_figures", lambda results: [])

    def run(arguments, out="out"):
        assert main([*arguments.split(), f"out={out}"]) == 0
        return json.loads((tmp_path / out / "summary.json").read_text())

    return run


@pytest.fixture
def run_expecting_error(tmp_path, monkeypatch, capsys):
    """The one line with which the command line refuses, having written nothing."""
    monkeypatch.chdir(tmp_path)

    def run_expecting_error(arguments):
        capsys.readouterr()
        before = set(tmp_path.glob("runs/*"))
        assert main(arguments.split()) == 2
        assert set(tmp_path.glob("runs/*")) == before
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run_expecting_error
