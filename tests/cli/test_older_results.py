"""format-1/ holds a config and the results that version 0.1.0 wrote for it, in /project."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).parent / "format-1"


@pytest.fixture(autouse=True)
def older_results(project):
    shutil.copy(STORED / "small.yaml", ".")
    shutil.copytree(STORED / "small", "results/small")


def test_check_reads_them_and_sees_no_change_in_the_config_or_the_data(cli):
    check = cli("check", "small.yaml")
    assert (check.status, "all 12 cells match" in check.out) == (0, True)
    assert "config." not in check.out
    assert "checksum" not in check.out


@pytest.mark.parametrize("is_same_place", [True, False])
def test_a_rerun_replaces_their_files_and_keeps_the_users_own(
    cli, no_drawing, snapshot, is_same_place
):
    if is_same_place:
        run_file = Path("results/small/run.json")
        record = json.loads(run_file.read_text())
        record["folder"] = str(run_file.parent.resolve())
        record["config_file"] = str(Path("small.yaml").resolve())
        run_file.write_text(json.dumps(record))
    Path("results/small/comparison.csv").write_text("mine")
    run = cli("run", "small.yaml", "--set", "sweep={models.decision_tree.max_depth: [2]}")
    assert (run.status, "config.dataset" in run.err) == (0, False)
    files = snapshot()
    assert ("scores.png" in files, files["comparison.csv"]) == (False, b"mine")
    assert json.loads(files["provenance.json"])["format"] == 2
    before, now = (pd.read_csv(f / "small/summary.csv") for f in (STORED, Path("results")))
    pd.testing.assert_frame_equal(now[before.columns], before)
