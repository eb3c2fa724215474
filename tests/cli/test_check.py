from pathlib import Path

import pandas as pd
import pytest

SUMMARY = Path("results/small/summary.csv")


@pytest.fixture(autouse=True)
def stored(project, no_drawing, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert cli("run", "small.yaml").status == 0


def alter_last_cell(by, column="mean"):
    summary = pd.read_csv(SUMMARY)
    summary.loc[summary.index[-1], column] += by
    summary.to_csv(SUMMARY, index=False)


def test_an_unchanged_run_passes_without_the_cache_and_changes_nothing(cli, snapshot):
    before = snapshot()
    check = cli("check", "small.yaml")
    assert (check.status, "all 18 cells match" in check.out) == (0, True)
    assert "0 reused" in check.err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("by", "options", "status"),
    [
        (0.002, [], 0),
        (-0.004, [], 1),
        (float("nan"), [], 1),
        (0.004, ["--tolerance", 0.005], 0),
        (0.002, ["--tolerance", 0], 1),
        (0.009, ["--set", "models.knn.tolerance=0.01"], 0),
        (0.009, ["--set", "models.naive_bayes.tolerance=0.01"], 1),
        (0.5, ["--skip", "knn"], 0),
    ],
)
def test_an_altered_cell_fails_past_the_tolerance(cli, snapshot, by, options, status):
    alter_last_cell(by)
    before = snapshot()
    check = cli("check", "small.yaml", *options)
    assert check.status == status
    assert ("plants knn test f1  moved" in check.out) == bool(status)
    assert snapshot() == before


def test_an_altered_spread_fails(cli):
    alter_last_cell(0.1, "std")
    assert "std moved" in cli("check", "small.yaml").out


def test_cells_that_appear_or_vanish_are_listed_with_the_cause(cli):
    check = cli("check", "small.yaml", "--set", "baselines=[naive_bayes, svm]")
    assert (check.status, check.out.count("vanished"), check.out.count("appeared")) == (1, 6, 6)
    assert "config.baselines.svm.model was not set, is now svm" in check.out


def test_other_data_and_versions_are_named_with_no_run_json(cli):
    Path("results/small/run.json").unlink()
    provenance = Path("results/small/provenance.json")
    provenance.write_text(provenance.read_text().replace('"numpy": "', '"numpy": "0.'))
    pd.read_csv("plants.csv")[:90].to_csv("plants.csv", index=False)
    check = cli("check", "small.yaml")
    assert check.status == 1
    assert "data.plants.checksum was" in check.out
    assert "versions.numpy was 0." in check.out
    assert "config." not in check.out


@pytest.mark.parametrize(
    "text", ["", "a,b\n1,2\n", "dataset,model,split,metric,mean,std\na,b,c,d,x,\n"]
)
def test_a_damaged_table_is_bad_input(cli, text):
    SUMMARY.write_text(text)
    check = cli("check", "small.yaml")
    assert (check.status, "is damaged" in check.err) == (2, True)


def test_against_names_the_folder(cli):
    Path("results").rename("kept")
    assert "nothing to check against" in cli("check", "small.yaml").err
    assert cli("check", "small.yaml", "--against", "kept").status == 0
