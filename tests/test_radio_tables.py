import csv
import json
from pathlib import Path

import numpy as np
import py3gpp
import pytest

from slicecosim.simulator.describe import describe_scenario


@pytest.fixture
def tables(test_simulator):
    return describe_scenario("tables", {}).constants


def test_transport_block_sizes_agree_with_py3gpp(tables):
    rows = tables["tbs"].reshape(-1, 7)
    names = {2: "QPSK", 4: "16QAM", 6: "64QAM", 8: "256QAM"}
    assert len(rows) == (29 + 28 + 29) * 3 * 275
    for _, _, order, rate, layers, prbs, bits in rows:
        # py3gpp rounds an exact tie to even, where TS 38.214 rounds it up.
        code_rate = rate / 1024 * (1 + 1e-12)
        assert bits == py3gpp.nrTBS(names[order], int(layers), int(prbs), 132, code_rate)


def test_bler_curves_match_sionna(tables, data):
    curves = {tuple(row[:3]): row[3:] for row in tables["curves"].reshape(-1, 5)}
    errors = []
    for table in (1, 2, 3):
        document = json.loads((data / f"radio/PDSCH_table{table}.json").read_text())
        for mcs, entry in document["category"]["1"]["index"][str(table)]["MCS"].items():
            for bits, measured in entry["CBS"].items():
                midpoint, width = curves[table, int(mcs), int(bits)]
                excess = (np.array(entry["SNR_db"]) - midpoint) / width
                errors.extend(1 / (1 + np.exp(excess)) - measured["BLER"])
    assert len(errors) > 3000
    assert np.sqrt(np.mean(np.square(errors))) < 0.045


def test_eesm_betas_match_sionna(tables, data):
    expected = json.loads((data / "radio/eesm_beta_table.json").read_text())["index"]
    rows = tables["betas"].reshape(-1, 3)
    for table, betas in expected.items():
        assert rows[rows[:, 0] == int(table), 2] == pytest.approx(betas)


def test_5qi_values_match_the_standard(tables):
    with (Path(__file__).parent / "cases/5qi.csv").open() as file:
        expected = {
            (
                *(float(row[key]) for key in ("5qi", "priority", "pdb_ms", "per")),
                row["type"] != "NGBR",
            )
            for row in csv.DictReader(file)
        }
    assert set(map(tuple, tables["5qi"].reshape(-1, 5))) == expected
