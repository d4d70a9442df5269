"""Files that a guessing reader would misread in silence."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, CookedLinux, Dot1Q, Ether
from scapy.utils import PcapNgWriter, PcapWriter

import slicecosim
from episodes import get_mean
from slicecosim.data.readers import read_dataset
from slicecosim.simulator.describe import describe_scenario

CASES = Path(__file__).with_name("cases")


def read_file(reader, path, **options):
    return read_dataset("file", reader, str(CASES / path), options, {})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("date_and_hour.csv", {}),
        ("epoch_second_column.txt:3", {}),
        ("isobasic.csv", {}),
        ("cp1252.csv", {}),
        ("utf16.txt", {}),
        ("2400.csv", {}),
        ("offset.csv", {}),
        ("same_as_utc.csv", {"zone": "Asia/Tokyo"}),
        ("german_thousands.csv", {"decimal": "comma"}),
        ("two_cells.csv", {"where": "cell=A"}),
    ],
)
def test_hourly_values_give_three_days_that_peak_at_20(name, options):
    dataset = read_file("load", f"load/{name}", **options)
    assert "72 values every 60 min" in dataset.note
    assert dataset.rows.argmax(axis=1).tolist() == [20 * 60] * 3
    assert dataset.rows.max() / dataset.rows.min() == pytest.approx(10, rel=0.01)


@pytest.mark.parametrize(
    ("reader", "name", "cause"),
    [
        ("load", "load/german_thousands.csv", "thousands mark; set file.decimal="),
        ("load", "load/two_cells.csv", "differ in cell.*file.where=cell=A.*file.aggregate=sum"),
        ("load", "load/2h_only.csv", "over 1 h, but must cover"),
        ("requests", "requests/stray_quote.csv", "line 126: a quote"),
    ],
)
def test_an_ambiguous_file_is_rejected_with_the_key_that_settles_it(reader, name, cause):
    with pytest.raises(slicecosim.InputError, match=cause):
        read_file(reader, name)


def test_long_form_rows_are_summed():
    first, second, total = (
        read_file("load", "load/two_cells.csv", **options).rows
        for options in ({"where": "cell=A"}, {"where": "CELL=b"}, {"aggregate": "sum"})
    )
    assert total == pytest.approx(first + second)


def test_the_sheet_is_named_and_can_be_selected():
    assert "sheet=Other cell" in read_file("load", "load/two_sheets.xlsx").note
    assert read_file("load", "load/two_sheets.xlsx", sheet="my cell").rows.max() == 5


def test_traces_in_different_zones_align_by_instant():
    loads = {"mno1": CASES / "load/offset.csv", "mno2": CASES / "load/same_as_utc.csv"}
    first, second = describe_scenario("crossslice", {"load": loads}).datasets.values()
    assert np.array_equal(first.rows, second.rows)
    assert "zone=+09:00" in second.note


def test_an_option_follows_its_file_key_and_a_misspelt_one_is_named(run, run_expecting_error):
    keys = f"scenario=crossslice fidelity=flow agent=static load.mno1={CASES}/load/two_cells.csv"
    assert "did you mean 'load.mno1.where'" in run_expecting_error(f"{keys} load.mno1.wehre=x")
    run(f"{keys} load.mno1.where=cell=A steps=5")
    assert run("config=out", "again")["agents"].keys() == {"static"}


def test_an_identifier_is_no_feature(run):
    keys = f"data={CASES}/requests/index_with_gaps.csv fidelity=flow steps=20 episodes=2"
    assert get_mean(run(f"scenario=steering agent=tree {keys}"), "tree", "accuracy") < 0.5


@pytest.mark.parametrize("name", ["hash_first_cell.csv", "hash_header.csv", "index_with_gaps.csv"])
def test_every_row_is_read_under_the_header(name):
    dataset = read_file("requests", f"requests/{name}")
    assert len(dataset.rows) == len((CASES / "requests" / name).read_text().splitlines()) - 1
    assert dataset.constants["columns"].tolist() == ["a", "b"]


def test_signs_keep_classes_apart(tmp_path):
    assert len(read_file("requests", "requests/labels_minus_one.csv").names) == 3
    pd.DataFrame({"x": 0.5, "class": ["A+", "A-", "A"] * 5}).to_csv(tmp_path / "a.csv")
    assert read_file("requests", tmp_path / "a.csv").names == ("a", "a_minus", "a_plus")


def test_sst_values_are_those_of_3gpp_unless_mapped():
    assert "classes=1=embb,2=urllc,3=mmtc" in read_file("requests", "requests/sst.csv").note
    mapped = read_file("requests", "requests/sst.csv", classes="2=video,3=urllc")
    assert mapped.names == ("embb", "urllc", "video")


@pytest.mark.parametrize(
    ("header", "cause"),
    [("1,1.1,1.2", "pandas turned into column names"), ("a,b,day", "no evident label column")],
)
def test_a_table_without_an_evident_header_or_label_is_rejected(tmp_path, header, cause):
    (tmp_path / "a.csv").write_text(f"{header}\n" + "4,5,1\n4,6,2\n" * 9)
    with pytest.raises(slicecosim.InputError, match=cause):
        read_file("requests", tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["server_first.csv", "arp_first.csv"])
def test_the_ue_is_found_whatever_the_first_packet(name):
    dataset = read_file("capture", f"captures/{name}")
    assert dataset.rows[:, 2].sum() == 30
    assert "ue=10.0.0.2" in dataset.note
    assert read_file("capture", f"captures/{name}", ue="203.0.113.9").rows[0, 2] == (name[0] == "s")


def test_a_public_capture_that_starts_with_a_dns_reply_keeps_its_directions(data, tmp_path):
    table = pd.read_csv(data / "captures/embb_04_10.csv")[1:]
    table.to_csv(tmp_path / "cut.csv", index=False)
    rows = read_file("capture", tmp_path / "cut.csv").rows
    assert rows[:, 2].sum() == (table["Source"] == "172.30.1.1").sum()


def create_packets(link_layer):
    """A dual-stack UE, whose capture starts with replies. Only its ports identify it in IPv6."""
    packets = []
    for index in range(20):
        is_uplink = index % 4 >= 2
        ue, peer = ("10.0.0.2", "203.0.113.9") if index % 2 else ("2001:db8::2", "2001:db8:1::9")
        source, destination, ports = (
            (ue, peer, (5000, 443)) if is_uplink else (peer, ue, (443, 5000))
        )
        network = (IP if index % 2 else IPv6)(src=source, dst=destination)
        packet = network / UDP(sport=ports[0], dport=ports[1]) / bytes(20 if is_uplink else 900)
        packets.append(link_layer / packet if link_layer else packet)
        packets[-1].time = 1_700_000_000 + index / 8
    return packets


# With explicit addresses, Scapy resolves nothing on the network.
ETHERNET = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")


@pytest.mark.parametrize(
    ("writer", "link_layer"),
    [
        (PcapWriter, ETHERNET),
        (PcapNgWriter, ETHERNET),
        (PcapWriter, ETHERNET / Dot1Q()),
        (PcapWriter, CookedLinux()),
    ],
    ids=["pcap", "pcapng", "vlan", "cooked"],
)
def test_pcap_equals_the_same_packets_from_tshark(tmp_path, writer, link_layer):
    packets = create_packets(link_layer)
    fields = [
        {
            "frame.time_epoch": packet.time,
            f"ip{'' if IP in packet else 'v6'}.src": packet[UDP].underlayer.src,
            f"ip{'' if IP in packet else 'v6'}.dst": packet[UDP].underlayer.dst,
            "frame.len": len(packet),
        }
        for packet in packets
    ]
    pd.DataFrame(fields).to_csv(tmp_path / "fields.tsv", sep="\t", index=False)
    arp = link_layer / ARP(hwsrc="02:00:00:00:00:01", psrc="10.0.0.7", pdst="10.0.0.1")
    with writer(str(tmp_path / "capture")) as file:
        file.write([*packets, arp])
    dataset = read_file("capture", tmp_path / "capture")
    assert dataset.rows[:, 2].tolist() == [0, 0, 1, 1] * 5
    assert "1 other packet" in dataset.note
    expected = read_file("capture", tmp_path / "fields.tsv", ue="10.0.0.2,2001:DB8:0::2").rows
    assert dataset.rows == pytest.approx(expected)
    (tmp_path / "cut").write_bytes((tmp_path / "capture").read_bytes()[:3000])
    with pytest.raises(slicecosim.InputError, match="is corrupt near packet"):
        read_file("capture", tmp_path / "cut")
