"""The slice schedulers, the tuned rules and the tasks' load models, in the real simulator."""

import numpy as np
import pytest

import slicecosim

TWO_SLICES = {"layout": "link", "radio.fading": False, "slices": "a,b", "steps": 20}


def get_total_cost(summary, agent):
    return summary["agents"][agent]["metrics"]["total_cost"]["mean"]


def measure_metrics(make, action=None, **settings):
    env = make("qos", **TWO_SLICES | settings)
    env.reset(seed=1)
    while "summary" not in (info := env.step(0 if action is None else action)[4]):
        pass
    return info["summary"]["metrics"]


@pytest.mark.parametrize("reservation", [20, 50, 70])
def test_nvs_gives_saturated_slices_their_reservations_in_whole_slots(make, reservation):
    saturated = {"a.traffic": "full_buffer", "b.traffic": "full_buffer", "a.users": 1, "b.users": 4}
    env = make(
        "qos", **TWO_SLICES, **saturated, slice_scheduler="nvs", action="direct", trace="slots"
    )
    env.reset(seed=1)
    while "summary" not in (info := env.step({"min_ratio": [[reservation, 100 - reservation]]})[4]):
        pass
    assert info["summary"]["metrics"]["prb_use.a"] == pytest.approx(reservation / 100, abs=0.02)
    # With ratios, a's one user would be served in every slot, and b's too.
    arrays = info["summary"]["arrays"]
    slots = arrays["slots.time_ms"]
    assert not set(slots[arrays["slots.ue"] == 0]) & set(slots[arrays["slots.ue"] > 0])


def test_priority_serves_the_lower_5qi_level_first(make):
    settings = {"a.traffic": "full_buffer", "b.traffic": "full_buffer", "a.5qi": 9, "b.5qi": 5}
    metrics = measure_metrics(make, slice_scheduler="priority", **settings)
    assert metrics["prb_use.a"] < 0.01 < 0.98 < metrics["prb_use.b"]


def test_edf_meets_deadlines_that_no_fixed_priority_meets(make):
    """Each slice has bursts. Slice a has the lower priority and the shorter budget."""
    settings = {
        "a.5qi": 9,
        "a.sla_delay_ms": 12,
        "a.users": 2,
        "a.user_mbps": 2,
        "a.traffic": "poisson",
    }
    settings |= {
        "b.5qi": 5,
        "b.sla_delay_ms": 80,
        "b.users": 8,
        "b.user_mbps": 3,
        "b.traffic": "xr",
        "b.frame_rate": 20,
    }
    edf, priority = (
        measure_metrics(make, slice_scheduler=name, **settings) for name in ("edf", "priority")
    )
    assert edf["deadline_miss"] < 0.001
    assert priority["deadline_miss.a"] > 0.1
    assert edf["throughput_mbps"] == pytest.approx(priority["throughput_mbps"], rel=0.02)


def test_slot_schedulers_are_rejected_at_lte(run_expecting_error):
    assert "slice_scheduler=edf" in run_expecting_error("scenario=qos fidelity=lte agent=edf")


def test_sessions_have_their_mean_length_and_fraction(make):
    settings = {
        "slices": "a",
        "a.users": 100,
        "a.user_mbps": 0.1,
        "a.traffic": "periodic",
        "a.packet_bytes": 100,
    }
    settings |= {
        "a.active_fraction": 0.25,
        "a.session_s": 1,
        "load.hold_ms": 100,
        "measurements": "ue",
    }
    env = make("qos", **TWO_SLICES | settings | {"steps": 200})
    env.reset(seed=2)
    is_active = np.array([env.step(0)[4]["ue.throughput_mbps"] > 0.05 for _ in range(200)])
    assert is_active.mean() == pytest.approx(0.25, abs=0.03)
    end_count = (is_active[:-1] & ~is_active[1:]).sum()
    assert 0.1 * is_active.sum() / end_count == pytest.approx(1.07, rel=0.15)  # sampled at 100 ms


def test_hot_spots_raise_the_load_of_changing_cells(make):
    settings = {"preset": "urban", "mobility.speed_kmh": 0, "hotspots.speed_kmh": 500, "steps": 20}
    loads = []
    for factor in (1, 6):
        env = make("qos", **settings, **{"hotspots.factor": factor, "action": "discrete"})
        env.reset(seed=1)
        steps = [env.step(np.zeros(21, int))[4]["cell.offered_mbps"].sum(axis=1) for _ in range(20)]
        loads.append(np.reshape(steps, (4, 5, 21)).mean(axis=1))
    factors = loads[1] / loads[0]
    assert factors.min() > 0.9
    assert 2 < factors.max() < 6.3
    assert len(set(factors.argmax(axis=1))) > 1


def test_isolation_dedicates_and_limits_and_is_charged(make):
    env = make(
        "qos",
        **TWO_SLICES,
        action="direct",
        isolation=True,
        dedicated_weight=2,
        **{"a.traffic": "full_buffer"},
    )
    env.reset(seed=1)
    _, reward, *_, info = [env.step({"min_ratio": [[30, 40]]}) for _ in range(2)][-1]
    assert info["prb_use.a"] == pytest.approx(0.3, abs=0.01)
    assert info["total_cost"] == pytest.approx(info["sla_cost"] + 2 * 0.7) == -reward


def test_measured_features_match_the_kpis(make):
    env = make("multitier", preset="overbooked", steps=300)
    names = env.unwrapped.description.feature_names
    observation, info = env.reset(seed=1)
    rows = []
    for _ in range(300):
        observation, *_, info = env.step(info["action_mask"].argmax())
        rows.append(
            [observation[names.index(f"{name}.urllc")] for name in ("prb_use", "prb_need")]
            + [info["prb_use.urllc"]]
        )
    use, need, network_use = np.mean(rows[50:], axis=0)
    assert use == pytest.approx(network_use * (133 + 3 * 52) / (3 * 52), rel=0.03)
    assert 0.3 * use < need < 2 * use


def test_tuning_keeps_the_budget_and_improves_a_rule(run):
    arguments = "scenario=crossslice fidelity=flow steps=30 train.steps=30 agent=margin"
    untuned, tuned = (run(f"{arguments} step_budget={budget}", str(budget)) for budget in (1, 4000))
    rewards = [
        summary["agents"]["margin"]["metrics"]["reward"]["mean"] for summary in (untuned, tuned)
    ]
    assert rewards[0] + 0.01 < rewards[1]
    assert 3000 < tuned["learners"]["margin"]["tuning_steps"] <= 4000


def test_lookahead_improves_its_rule_and_is_not_ranked(run):
    summary = run("scenario=qos preset=dedicated steps=30 agent=queue,lookahead step_budget=1")
    assert get_total_cost(summary, "lookahead") < get_total_cost(summary, "queue")
    assert summary["ranking"] == ["queue"]


def test_step_budget_ends_a_users_training(tmp_path):
    class Endless:
        def act(self, observations):
            return np.zeros(len(observations), int)

        def learn(self, training):
            envs = training.envs(4)
            envs.reset()
            while True:
                envs.step(np.zeros(4, int))

    settings = {"fidelity": "flow", "steps": 20, "step_budget": 100, "out": tmp_path}
    assert (
        slicecosim.run("multitier", agent=Endless, **settings).agents["train_steps"].item() == 100
    )


def test_evaluation_seed_fixes_the_episodes_across_seeds(run):
    arguments = "scenario=multitier fidelity=flow steps=100 agent=fifo"
    first = run(f"{arguments} seed=5")["agents"]
    assert run(f"{arguments} seed=6 evaluation_seed=5", out="other")["agents"] == first
