"""Common variants of a file parse to the same data, or are rejected with the cause."""

import collections
import hashlib
import sys

import numpy as np
import pandas as pd
import pytest

import slicecosim
from slicecosim.data.cache import share_data_files
from slicecosim.data.capture import read_capture
from slicecosim.data.load import read_load
from slicecosim.data.requests import read_requests

TIMES = pd.date_range("2024-03-12", periods=96, freq="30min")
LOADS = np.round(1500.5 + 1000 * np.sin(np.arange(96) / 7), 2)
TRACE = pd.DataFrame({"time": TIMES, "load": LOADS})
REQUESTS = pd.DataFrame(
    {
        "use case": ["video, HD", "meter", "robot", "game"] * 10,
        "delay": [50, 300, 10, 75] * 10,
        "loss": [0.001, 0.01, 1e-6, 0.001] * 10,
        "slice": ["eMBB", "mMTC", "URLLC", "eMBB"] * 10,
    }
)


def format_trace(time_format):
    return TRACE.assign(time=TIMES.strftime(time_format)).to_csv(index=False)


def write_table(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_text(content, newline="")
    return str(tmp_path / name)


TRACES = {
    "semicolons and decimal commas": TRACE.to_csv(index=False, sep=";", decimal=","),
    "tabs": TRACE.to_csv(index=False, sep="\t"),
    "no header": TRACE.to_csv(index=False, header=False),
    "byte order mark and CRLF": "\ufeff" + TRACE.to_csv(index=False, lineterminator="\r\n"),
    "title and empty rows": "Cell 7\n\n" + TRACE.to_csv(index=False).replace("\n", "\n,\n", 9),
    "units and totals": TRACE.to_csv(index=False).replace("\n", "\n,(Mb/s)\n", 1) + "Total,99",
    "newest first": TRACE[::-1].to_csv(index=False),
    "epoch": TRACE.assign(time=TIMES.as_unit("s").astype(int)).to_csv(index=False),
    "epoch in ms": TRACE.assign(time=TIMES.as_unit("ms").astype(int)).to_csv(index=False),
    "hours": pd.DataFrame({"hour": np.arange(96) / 2, "load": LOADS}).to_csv(index=False),
    "thousands": TRACE.assign(load=[f"{load:,}" for load in LOADS]).to_csv(index=False),
    "ISO with a zone": format_trace("%Y-%m-%dT%H:%M:%S+01:00"),
    "day first": format_trace("%d/%m/%Y %H:%M"),
    "month first, twelve hours": format_trace("%m/%d/%y %I:%M %p"),
    "dots": format_trace("%d.%m.%Y %H:%M"),
    "month names": format_trace("%d %b %Y %H:%M"),
    "clock only": format_trace("%H:%M"),
    "another date": format_trace("2019-07-%d %H:%M"),
}


@pytest.mark.parametrize("variant", TRACES)
def test_trace_is_independent_of_its_text_format(tmp_path, variant):
    days = read_load(write_table(tmp_path, TRACES[variant])).rows
    assert days.shape == (2, 1440)
    assert days.ravel()[::30] == pytest.approx(LOADS)


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
def test_a_trace_reads_from_binary_tables(tmp_path, kind):
    path = tmp_path / f"trace.{kind}"
    TRACE.to_excel(path, index=False) if kind == "xlsx" else TRACE.set_index("time").to_parquet(
        path
    )
    assert read_load(f"{path}:LOAD").rows.ravel()[::30] == pytest.approx(LOADS)


def test_trace_keeps_its_time_of_day_and_fills_a_long_gap_with_the_daily_mean(tmp_path):
    days = read_load(
        write_table(tmp_path, TRACE.drop([*range(6), *range(60, 70)]).to_csv(index=False))
    ).rows
    assert days[0, 600] == pytest.approx(LOADS[20])
    assert days[0, 60] == pytest.approx(LOADS[48 + 2])
    assert days[1, 480] == pytest.approx(LOADS[16])


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("load\n1\n-2\n3\n", "", "line 3: '-2' in load is a negative load"),
        ("a,b\n1,2\n3,4\n", "", "has the numeric columns a, b; choose one as FILE:COLUMN"),
        ("a,b\n1,2\n3,4\n", ":c", "has no column 'c', only a, b"),
        ("t,x\n01/02/2024 0:00,1\n02/02/2024 0:00,2\n", "", "may be day/month or month/day"),
        ("load\n1\n2\nbusy\n4\n", "", "line 4: 'busy' in load is not a number"),
        ("", "", "holds no rows"),
    ],
)
def test_invalid_or_ambiguous_trace_is_rejected_with_its_key_and_cause(
    tmp_path, run_expecting_error, content, column, cause
):
    line = run_expecting_error(
        f"scenario=crossslice load.mno2={write_table(tmp_path, content)}{column}"
    )
    assert line.startswith("slicecosim: load.mno2=")
    assert cause in line


@pytest.mark.parametrize(
    ("name", "column", "time"),
    [
        ("ElBorn.csv", "down", "time"),
        ("LesCorts.csv", "down", "time"),
        ("train_Cell000113.csv", "Traffic", "DateTime"),
    ],
)
def test_real_traces_have_the_daily_profile_that_pandas_finds(data, name, column, time):
    table = pd.read_csv(data / "load" / name, parse_dates=[time])
    expected = table.groupby(table[time].dt.hour)[column].mean()
    days = read_load(f"{data}/load/{name}:{column}").rows
    assert (
        np.corrcoef(days.mean(axis=0).reshape(24, 60)[:, :30].mean(axis=1), expected)[0, 1] > 0.95
    )
    assert days.mean() == pytest.approx(expected.mean(), rel=0.05)


def test_trace_in_mbps_is_not_rescaled_and_its_interpretation_is_printed(run, tmp_path, capsys):
    path = write_table(tmp_path, "load\n100\n100\n100\n100\n")
    summary = run(f"scenario=crossslice fidelity=flow agent=static load.unit=mbps load.mno1={path}")
    assert summary["agents"]["static"]["metrics"]["offered_mbps.mno1"]["mean"] == pytest.approx(100)
    assert "4 values every 360 min over 24 h (no times, so one day)" in capsys.readouterr().err


TABLES = {
    "semicolons": REQUESTS.to_csv(index=False, sep=";", decimal=","),
    "upper case": REQUESTS.to_csv(index=False).upper(),
    "units": REQUESTS.assign(delay=[f"<{ms}ms" for ms in REQUESTS["delay"]]).to_csv(index=False),
    "label first": REQUESTS.set_index("slice").to_csv(),
    "row numbers": REQUESTS.to_csv(),
    "sorted": REQUESTS.sort_values("slice").to_csv(index=False),
    "one-hot labels": pd.get_dummies(REQUESTS, columns=["slice"], dtype=int).to_csv(index=False),
}


@pytest.mark.parametrize("variant", TABLES)
def test_requests_are_independent_of_their_text_format(tmp_path, variant):
    REQUESTS.to_excel(tmp_path / "clean.xlsx", index=False)
    clean, other = (
        read_requests(str(path))
        for path in (tmp_path / "clean.xlsx", write_table(tmp_path, TABLES[variant]))
    )
    assert other.names == clean.names == ("embb", "mmtc", "urllc")
    assert len(clean.rows) == len(REQUESTS)
    assert other.rows == pytest.approx(clean.rows)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (REQUESTS.assign(slice="eMBB"), "has only one class"),
        (
            REQUESTS.drop(columns="slice").assign(embb=1, mmtc=1, urllc=0),
            "line 2: expected exactly one 1 in the one-hot label columns "
            "embb, mmtc, urllc; found 2",
        ),
        (REQUESTS.assign(slice=np.arange(40) * 1.7), "has no label column"),
        (
            REQUESTS.assign(slice=[None, *REQUESTS["slice"][1:]]),
            "line 2: '' in slice is not a class label",
        ),
    ],
)
def test_table_with_invalid_labels_is_rejected(tmp_path, table, cause):
    with pytest.raises(slicecosim.InputError, match=rf"data=.*table\.csv: {cause}"):
        slicecosim.make("steering", data=write_table(tmp_path, table.to_csv(index=False)))


def test_real_captures_keep_every_packet_and_are_labelled_by_file_name(data):
    for path in sorted((data / "captures").glob("*.csv")):
        table = pd.read_csv(path)
        rows = read_capture(str(path)).rows
        assert rows[:, 1].sum() == table["Length"].sum()
        assert rows[:, 2].sum() == (table["Source"] == table["Source"][0]).sum()
    windows = read_requests(str(data / "captures"))
    assert windows.names == ("embb", "mmtc", "urllc")
    assert len(set(windows.rows[:, -1])) == 9


def test_file_above_the_size_limit_is_rejected(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(10**9)
    with pytest.raises(slicecosim.InputError, match="larger than 200 MB"):
        read_load(str(tmp_path / "huge.csv"))


@pytest.fixture
def open_counts(tmp_path):
    """By name, how often each file under `tmp_path` is opened for reading."""
    counts = collections.Counter()

    def count_open(event, arguments):
        if event == "open" and str(arguments[0]).startswith(f"{tmp_path}/") and arguments[1] == "r":
            counts[str(arguments[0]).rpartition("/")[2]] += 1

    sys.addaudithook(count_open)
    return counts


def test_columns_of_one_file_share_one_read_and_its_digest(tmp_path, open_counts):
    content = TRACE.assign(doubled=2 * LOADS).to_csv(index=False)
    path = write_table(tmp_path, content)
    with share_data_files():
        first, second = read_load(f"{path}:load"), read_load(f"{path}:doubled")
    assert open_counts == {"table.csv": 1}
    assert second.rows == pytest.approx(2 * first.rows)
    assert first.sha256 == second.sha256 == hashlib.sha256(content.encode()).hexdigest()
    write_table(tmp_path, TRACE.to_csv(index=False))
    assert read_load(path).sha256 != first.sha256


def test_capture_directory_is_read_once_and_its_digest_covers_every_file(tmp_path, open_counts):
    capture = pd.DataFrame({"Time": np.arange(256) / 10, "Source": "ue", "Length": 100})
    contents = {
        "embb_1.csv": capture.to_csv(index=False),
        "notes.txt": "not a capture",
        "urllc_1.csv": capture.assign(Length=60).to_csv(index=False),
    }
    for name, content in contents.items():
        write_table(tmp_path, content, name)
    dataset = read_requests(str(tmp_path))
    assert open_counts == dict.fromkeys(contents, 1)
    concatenated = "".join(name + content for name, content in contents.items())
    assert dataset.sha256 == hashlib.sha256(concatenated.encode()).hexdigest()
