import os
import signal
import warnings

import pytest
import torch

from slicecosim.errors import Error, InputError
from slicecosim.forks import Job, run_jobs


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("slicecosim.forks.count_usable_cores", lambda: 2)
    monkeypatch.setattr("slicecosim.runner.run.count_usable_cores", lambda: 2)


def test_jobs_run_in_forks_after_their_dependencies(tmp_path):
    messages = []
    jobs = {
        "read": Job(lambda send: (tmp_path / "file").read_text(), ["write"]),
        "write": Job(lambda send: (tmp_path / "file").write_text("text")),
        "send": Job(lambda send: send(os.getpid())),
    }
    results = run_jobs(jobs, lambda key, message: messages.append((key, message != os.getpid())))
    assert results == {"read": "text", "write": 4, "send": None}
    assert messages == [("send", True)]


def test_error_or_exit_of_a_job_is_raised():
    def raise_error(send):
        raise InputError("cause")

    with pytest.raises(InputError, match="cause"):
        run_jobs({"first": Job(raise_error), "second": Job(lambda send: None)})
    with pytest.raises(Error, match="first exited with 3"):
        run_jobs({"first": Job(lambda send: os._exit(3)), "second": Job(lambda send: None)})


def test_run_has_the_same_results_on_one_core(run, monkeypatch):
    arguments = "scenario=multitier fidelity=flow steps=200 agent=trunk,dqn,random step_budget=3200"
    concurrent = run(arguments)["agents"]
    monkeypatch.setattr("slicecosim.runner.run.count_usable_cores", lambda: 1)
    for name, agent in run(arguments, out="sequential")["agents"].items():
        assert agent["metrics"] == concurrent[name]["metrics"]


def test_job_uses_torch_after_the_parent_has_started_its_threads():
    def sum_elements(send):
        signal.alarm(20)  # ends a deadlock
        return torch.ones(10**6).double().sum().item()

    torch.ones(10**6).double().sum()
    assert run_jobs({"first": Job(sum_elements), "second": Job(sum_elements)})["first"] == 10**6


@pytest.mark.parametrize(
    "keys", ["agent=dqn,fifo", "agent=sb3:PPO,dqn agent.device=auto agent.n_steps=16"]
)
def test_run_trains_after_the_caller_has_computed_a_gradient(run, keys):
    """With a GPU, that starts torch's autograd threads, which a fork lacks."""
    torch.ones(1, requires_grad=True).sum().backward()
    with warnings.catch_warnings(action="ignore"):  # SB3 advises against a GPU for small networks
        summary = run(f"scenario=multitier fidelity=flow steps=20 step_budget=640 {keys}")
    assert summary["learners"]["dqn"]["train_steps"] == 640
