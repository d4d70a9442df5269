"""Config files, and the layers of settings."""

import sys
from pathlib import Path

import pytest
import yaml

import slicecosim
from episodes import get_mean
from slicecosim.cli.main import main
from slicecosim.config.resolution import resolve_config

CASES = Path(__file__).with_name("cases") / "config"


@pytest.fixture
def show(tmp_path, monkeypatch, capsys):
    """Writes the output of `show` to stored.yaml, and returns its keys."""
    monkeypatch.chdir(tmp_path)

    def show(arguments):
        assert main(["show", *arguments.split()]) == 0
        Path("stored.yaml").write_text(text := capsys.readouterr().out)
        return yaml.safe_load(text)

    return show


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing_space", "embb.users:5: expected a space"),
        ("thousand", "embb.users: '000' after the comma"),
        ("comma", "embb.user_mbps: '5' after the comma"),
        ("duplicate_key", "sets 'embb.users' twice"),
        ("recursive", "a: contains itself"),
    ],
)
def test_a_malformed_file_gives_one_error_that_names_the_key(run_expecting_error, name, cause):
    assert cause in run_expecting_error(f"config={CASES / name}.yaml")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("octal", {"seed": 10, "embb.users": 20}),
        ("scientific", {"dqn.learning_rate": 1e-4, "dqn.train_steps": 100_000, "steps": 1000}),
        ("date", {"out": "2024-13-45"}),
        ("cp1252", {"seed": 5}),
    ],
)
def test_values_are_parsed_as_on_the_command_line(name, expected):
    values = resolve_config({"config": CASES / f"{name}.yaml"}).values
    assert {key: values[key] for key in expected} == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_non_ascii_text_is_the_same_in_each_encoding(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text("scenario: qos\nout: débit-été", encoding)
    assert resolve_config({"config": tmp_path / "a.yaml"}).run.out == "débit-été"


def test_aliases_work_and_their_expansion_is_limited(run_expecting_error):
    Path("merged.yaml").write_text("scenario: qos\nembb: &a {users: 3}\nurllc: {<<: *a, swing: 0}")
    assert resolve_config({"config": "merged.yaml"}).values["urllc.users"] == 3
    levels = [
        f"k{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]" for level in range(12)
    ]
    Path("large.yaml").write_text("\n".join(["k0: &a0 [1]", *levels]))
    assert "once its aliases are expanded" in run_expecting_error("config=large.yaml")


def test_each_value_records_its_layer(tmp_path):
    (tmp_path / "a.yaml").write_text("scenario: multitier\npreset: congested\nsteps: 9\nseed: 3")
    settings = resolve_config({"config": tmp_path / "a.yaml", "seed": 4}).settings
    keys = ("queue_limit", "iot.price", "steps", "seed")
    assert [settings[key].source for key in keys] == ["default", "preset", "file", "override"]


@pytest.mark.parametrize("format_1", [False, True])
def test_an_edited_preset_changes_the_values_of_that_preset(show, run, format_1):
    show("scenario=multitier")
    text = Path("stored.yaml").read_text().replace("preset: default", "preset: congested")
    Path("stored.yaml").write_text(convert_to_format_1(text) if format_1 else text)
    summary = run("config=stored.yaml agent=fifo fidelity=flow episodes=2")
    assert get_mean(summary, "fifo", "revenue") == pytest.approx(123.7, rel=0.02)


def convert_to_format_1(text):
    return text.replace("format: 2", "format: 1").partition("\ndefaults:")[0]


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize(
    ("stored", "override"),
    [
        ("scenario=qos fidelity=flow embb.users=7", "fidelity=packet"),
        ("scenario=qos fidelity=lte", "fidelity=packet"),
        ("scenario=crossslice tenants=3", "tenants=4"),
        ("scenario=crossslice tenants=3", "tenants=2"),
    ],
)
def test_a_stored_default_follows_an_overridden_key(show, stored, override, format_1):
    expected = show(f"{stored} {override}")
    show(stored)
    if format_1:
        Path("stored.yaml").write_text(convert_to_format_1(Path("stored.yaml").read_text()))
    assert show(f"config=stored.yaml {override}") | {"defaults": []} == expected | {"defaults": []}


def test_a_choice_that_equals_the_default_outlasts_another_preset(show):
    show("scenario=multitier steps=5000")
    assert show("config=stored.yaml preset=congested")["steps"] == 5000


def test_make_reads_the_scenarios_keys_from_a_config_file(show, make):
    show("scenario=qos slices=a,b steps=3 agent=tiny=dqn tiny.hidden=8 episodes=2 seed=5")
    env = make("qos", config="stored.yaml", steps=4)
    reference = make("qos", slices="a,b", seed=5)
    env.reset(), reference.reset()
    infos = [env.step(0)[-1] for _ in range(4)]
    assert infos[0]["offered_mbps.b"] == reference.step(0)[-1]["offered_mbps.b"]
    assert "summary" in infos[-1]
    with pytest.raises(slicecosim.InputError, match="unknown key 'episodes'"):
        slicecosim.make(config="stored.yaml", episodes=2)


@pytest.mark.parametrize(
    ("keys", "resolution_count"),
    [
        ("scenario=steering agent=tree,oracle", 1),
        ("scenario=joint agent=baseline roles.admission=fifo", 1 + 3),  # each role's scenario
    ],
)
def test_a_run_resolves_its_settings_once_and_opens_each_data_file_once(
    show, run, caplog, keys, resolution_count
):
    rows = [f"{index % 7},{name}" for index, name in enumerate(["embb", "mmtc", "urllc"] * 20)]
    path = Path("requests.csv").absolute()
    path.write_text("\n".join(["delay,slice", *rows]))
    show(f"{keys} data={path} steps=5 episodes=1")
    opened = []
    sys.addaudithook(
        lambda event, arguments: (
            event == "open" and opened is not None and opened.append(str(arguments[0]))
        )
    )
    with caplog.at_level("DEBUG", "slicecosim.config"):
        run("config=stored.yaml")
    counts, opened = (opened.count(str(path)), opened.count("stored.yaml")), None
    assert counts == (1, 1)
    assert caplog.text.count("resolving the settings") == resolution_count
