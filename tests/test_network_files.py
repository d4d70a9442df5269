"""Sites, mobility traces, channel traces and load traces in `qos`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slicecosim
from episodes import get_column, measure_metrics, run_episode
from slicecosim.data.readers import read_dataset

ONE_SLICE = {"slices": "a", "a.traffic": "periodic", "a.user_mbps": 0.8, "warmup": 0}
# The second vehicle enters at 1 s and leaves at 2 s; the third can take its UE.
POSITIONS = {
    "first": [(0, 100, 0), (1, 110, 0), (2, 110, 20), (3, 110, 20), (4, 90, 20)],
    "second": [(1, -50, 60), (2, -60, 60)],
    "third": [(3, 0, -80), (4, 0, -90)],
}


@pytest.fixture(autouse=True)
def in_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_file(text, name="file.csv"):
    Path(name).write_text(text)
    return name


def format_fcd(convert=lambda x, y: (x, y)):
    steps = (
        f'<timestep time="{step}">'
        + "".join(
            '<vehicle id="{}" x="{}" y="{}"/>'.format(name, *convert(x, y))
            for name, points in POSITIONS.items()
            for time, x, y in points
            if time == step
        )
        + "</timestep>"
        for step in range(5)
    )
    return f"<fcd-export>{'\n'.join(steps)}</fcd-export>"


def get_arrays(**settings):
    return run_episode("qos", lambda info: 0, **ONE_SLICE | settings)[-1]["summary"]["arrays"]


def compute_haversine_m(first, second):
    (lat1, lon1), (lat2, lon2) = np.radians(first).T, np.radians(second).T
    half = (
        np.sin((lat2 - lat1) / 2) ** 2
        + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * 6_371_000 * np.arcsin(np.sqrt(half))


@pytest.mark.figures
def test_the_melbourne_sites_keep_their_distances_and_are_drawn(data, run):
    path = data / "network/site-optus-melbCBD.csv"
    run(
        f"scenario=qos macro.sites={path} macro.channel=umi mobility.speed_kmh=30 embb.users=375 "
        "urllc.users=125 mmtc.users=250 agent=unsliced steps=12 episodes=1"
    )
    episode = slicecosim.load("out").episodes.iloc[0]
    degrees = pd.read_csv(path)[["LATITUDE", "LONGITUDE"]].to_numpy()
    distances = np.hypot(*(np.diff(episode[f"cell_{axis}"]) for axis in "xy"))
    assert distances == pytest.approx(compute_haversine_m(degrees[:-1], degrees[1:]), rel=0.005)
    assert np.corrcoef(episode["cell_y"], degrees[:, 0])[0, 1] > 0.9999
    assert np.nanmedian(
        np.hypot(np.diff(episode["path_x"]), np.diff(episode["path_y"]))
    ) == pytest.approx(30 / 3.6)
    assert Path("out/figures/cells-and-users.pdf").exists()
    assert str(path) in json.loads(Path("out/manifest.json").read_text())["input_sha256"]


def test_opencellid_needs_an_area(data):
    path = data / "network/opencellid-314.csv"
    with pytest.raises(slicecosim.InputError, match=r"select an area, such as macro\.sites\.area="):
        slicecosim.make("qos", **{"macro.sites": path})
    degrees = pd.read_csv(path, header=None)[[7, 6]].to_numpy()
    expected = (compute_haversine_m(degrees, np.array([30.54, -89.68])) < 6000).sum()
    arrays = get_arrays(steps=1, **{"macro.sites": path, "macro.sites.area": "30.54,-89.68,6000"})
    assert len(arrays["cell_x"]) == expected > 3


@pytest.mark.parametrize(
    "text",
    [
        "lat,lon\n-37.81,144.96\n-37.82,144.97\n",
        "Name;Longitude;Latitude\na;144,96;-37,81\nb;144,97;-37,82\n",
        "144.96,-37.81\n144.97,-37.82\n",
        "-37.81 144.96\n-37.82 144.97\n",
        "x,y\n144.96,-37.81\n144.97,-37.82\n",
        "X (m),Y (m)\n0,0\n880.4,-1110\n",
    ],
)
def test_sites_are_independent_of_their_format(text):
    first, second = read_dataset("key", "sites", write_file(text), {}, {}).rows[:, :2]
    assert second - first == pytest.approx([880.4, -1110], abs=0.5)


def test_a_row_sets_height_azimuth_and_power():
    text = "x,y,height,azimuth,power\n0,0,30,90,40\n0,0,30,0,10\n900,0,,,\n"
    env = slicecosim.make(
        "qos", macro={"sites": write_file(text)}, action="direct", controls="power_dbm"
    )
    assert env.action_space["power_dbm"].high.tolist() == [40, 10, 44, 44, 44]
    env.close()
    arrays = get_arrays(steps=1, **{"macro.sites": "file.csv"})
    assert arrays["cell_azimuth_deg"].tolist() == [0, 90, 30, 150, 270]
    low, high = (
        get_arrays(steps=1, **{"macro.sites": write_file(f"x,y,height\n0,0,{z}")}) for z in (10, 90)
    )
    expected = get_arrays(steps=1, **{"macro.positions": "0,0", "macro.height_m": 90})
    assert high["user_coupling_gain_db"].tolist() == expected["user_coupling_gain_db"].tolist()
    assert high["user_coupling_gain_db"].tolist() != low["user_coupling_gain_db"].tolist()


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("macro.sites", "52.51,13.40\n52.52,13.41", "set macro.sites.latitude and .longitude"),
        ("macro.sites", "lat,lon\n144.96,-37.81", "line 2: '144.96' in lat is not from -90"),
        ("mobility.trace", '<!DOCTYPE a [<!ENTITY b SYSTEM "file.csv">]><a>&b;</a>', "DOCTYPE"),
        ("mobility.trace", '<fcd-export><timestep time="0">', "not well-formed"),
        ("mobility.trace", "time,x,y\n0,1,2", "line 1: expected floating car data"),
        ("embb.channel_trace", "rsrp\n-101\n-93", "line 2: '-101' in rsrp is not from -50"),
    ],
)
def test_an_invalid_file_names_the_cause(run_expecting_error, key, text, cause):
    assert cause in run_expecting_error(f"scenario=qos {key}={write_file(text)}")


def test_degrees_in_positions_are_rejected(run_expecting_error):
    line = run_expecting_error("scenario=qos macro.positions=-37.81,144.96,-37.82,144.97")
    assert "macro.sites" in line


@pytest.mark.parametrize("fidelity", ["packet", "flow", "lte"])
def test_a_ue_offers_traffic_while_it_has_a_vehicle(fidelity):
    settings = {"mobility.trace": write_file(format_fcd()), "a.users": 2, "fidelity": fidelity}
    infos = run_episode(
        "qos", lambda info: 0, **ONE_SLICE | settings, step_ms=1000, steps=5 - (fidelity == "lte")
    )
    expected = [0.8, 1.6, 0.8, 1.6, 1.6][: len(infos) - 1]
    assert get_column(infos[1:], "offered_mbps") == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    ("steps", "expected"), [(15, [(110, 10), (-55, 60)]), (35, [(100, 20), (0, -85)])]
)
def test_a_ue_is_where_the_trace_says(steps, expected):
    arrays = get_arrays(steps=steps, **{"mobility.trace": write_file(format_fcd()), "a.users": 2})
    assert np.column_stack([arrays["user_x"], arrays["user_y"]]) == pytest.approx(
        np.array(expected)
    )


def test_a_trace_in_degrees_is_aligned_with_the_sites():
    trace = format_fcd(lambda x, y: (10 + x / 111_319.5, y / 110_574.3))
    settings = {"macro.sites": write_file("lat,lon\n0,10", "sites.csv"), "a.users": 1, "steps": 15}
    arrays = get_arrays(**settings, **{"mobility.trace": write_file(trace)})
    assert (*arrays["user_x"], *arrays["user_y"]) == pytest.approx((110, 10), abs=0.01)
    with pytest.raises(slicecosim.InputError, match=r"set mobility\.trace\.origin"):
        get_arrays(**settings, **{"mobility.trace": write_file(format_fcd())})


def test_an_ns2_node_moves_at_its_speed_until_it_arrives():
    trace = write_file(
        "$node_(0) set X_ 50.0\n$node_(0) set Y_ 0.0\n$node_(0) set Z_ 0\n"
        '$ns_ at 1.0 "$node_(0) setdest 80.0 40.0 25.0"\n'
    )
    for steps, expected in ((5, (50, 0)), (20, (65, 20)), (50, (80, 40))):
        arrays = get_arrays(steps=steps, **{"mobility.trace": trace, "a.users": 1})
        assert (*arrays["user_x"], *arrays["user_y"]) == pytest.approx(expected)
        assert arrays["user_throughput_mbps"] == pytest.approx(0.8, rel=0.05)


def test_the_trento_trace_keeps_its_coordinates_beside_sites_in_metres(data):
    settings = {"mobility.trace": data / "network/trento-fcd.xml", "a.users": 7, "steps": 10}
    arrays = get_arrays(**settings, **{"macro.positions": "3400,16700"})
    assert (arrays["user_x"][0], arrays["user_y"][0]) == pytest.approx((3422.02, 16722.51))
    centred = get_arrays(**settings)
    assert abs(centred["user_y"].min() + centred["user_y"].max()) < 10
    with pytest.raises(slicecosim.InputError, match="13 km from the nearest cell"):
        get_arrays(**settings, **{"macro.positions": "0,0"})


@pytest.mark.parametrize("fidelity", ["packet", "flow"])
@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_a_constant_snr_gives_the_throughput_of_the_link_preset(fidelity, direction):
    common = {"fidelity": fidelity, "embb.direction": direction, "steps": 50}
    link = {"preset": "link", "link.sinr_db": 15}
    replayed = {
        "slices": "embb",
        "embb": {
            "users": 1,
            "traffic": "full_buffer",
            "channel_trace": write_file("time,snr\n0,15\n1,15"),
        },
        "radio": {"duplex": "fdd", "numerology": 0},
        "macro": {"cells": 3, "frequency_ghz": 2.12},
    }
    expected, actual = (
        measure_metrics("qos", lambda info: 0, **common, **keys)["throughput_mbps"]
        for keys in (link, replayed)
    )
    assert actual == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("column", "key"), [("SNR", "ue.sinr_db"), ("CQI", "ue.cqi")])
def test_a_drive_test_is_replayed_with_missing_values_held(data, column, key):
    path = data / "network/ucc-5g-driving.csv"
    table = pd.read_csv(path, na_values="-").dropna(subset=column)
    times = pd.to_datetime(table["Timestamp"], format="%Y.%m.%d_%H.%M.%S")
    expected = table[column].groupby(times).mean().resample("1s").ffill()[:60].to_numpy()
    settings = {"a.channel_trace": f"{path}:{column}", "measurements": "ue", "fidelity": "flow"}
    infos = run_episode("qos", lambda info: 0, **ONE_SLICE | settings, step_ms=500, steps=120)
    assert get_column(infos[1::2], key)[:, 0] == pytest.approx(
        expected, abs=0.51 if column == "CQI" else 0.01
    )


@pytest.mark.figures
@pytest.mark.slow
def test_a_slice_follows_its_load_trace_in_a_sweep_and_a_report(run):
    write_file("hour,load\n" + "".join(f"{hour},{1 + 8 * (hour >= 18)}\n" for hour in range(24)))
    keys = {"embb.load": "file.csv", "fidelity": "flow", "load.hold_ms": 100, "steps": 100}
    loads = get_column(run_episode("qos", lambda info: 0, **keys)[1:], "offered_mbps.embb")
    assert (loads.mean(), loads.max() / loads.min()) == pytest.approx((30 * 0.9, 9), rel=0.04)
    results = slicecosim.sweep(
        "qos", **keys, agent="unsliced", episodes=2, workers=1, embb={"users": [10, 20]}
    )
    assert results.results["offered_mbps.embb"].tolist() == pytest.approx([9, 18], rel=0.1)
    run("scenario=qos embb.load=file.csv agent=unsliced steps=5 episodes=1")
    assert Path("out/figures/input-traces.pdf").exists()
