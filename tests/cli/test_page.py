"""One run on text that looks like markup, followed into every output and a browser."""

import csv
import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pandas as pd
import pytest

SCRIPT = "<script>document.title='ran'</script>"
MODEL = "=[red]$\\bad{$ **b** | ../x"
COLUMN = "<img src=x> \x1b[2J"
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


@pytest.fixture
def run(cli):
    plants = pd.read_csv("plants.csv").replace({"tree": SCRIPT, "shrub": "[/bold]"})
    plants.rename(columns={"height": COLUMN}).to_csv("plants.csv", index=False)
    config = {
        "description": SCRIPT,
        "dataset": {"path": "plants.csv", "target": "kind", "name": "@data/../.."},
        "evaluation": {"folds": 2},
        "algorithm": {"model": "adaboost", "name": MODEL, "n_estimators": 5},
        "baselines": "decision_tree",
        "published": {"models": {MODEL: {"test": [0, 0], "note": "+1+cmd"}}},
    }
    Path("small.yaml").write_text(json.dumps(config))
    done = cli("run", "small.yaml")
    assert done.status == 0, done.err
    return done


def test_users_text_stays_text(run, cli, snapshot):
    inspected = cli("inspect", "small.yaml").out
    assert MODEL in run.out
    assert "[/bold]" in inspected
    assert r"<img src=x> \x1b[2J" in inspected
    assert "\x1b" not in run.out + run.err + inspected
    files = {
        name: text.decode() for name, text in snapshot().items() if name[-3:] not in ("png", "pdf")
    }
    assert not re.search("<script|<img src=x|\x1b", files["report.html"] + files["table.md"])
    assert r"\bad" not in files["table.tex"]
    for name in ("summary.csv", "folds.csv", "published.csv"):
        cells = [cell for row in csv.reader(files[name].splitlines()) for cell in row]
        assert f"'{MODEL}" in cells
        assert not any(cell.startswith(("=", "@", "+")) for cell in cells)
    assert {path.parent for path in Path().rglob("*.png")} == {Path("results/small")}
    assert cli("check", "small.yaml").status == 0


def test_the_page_alone_shows_everything_in_a_browser(run, tmp_path):
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if browser is None:
        pytest.skip("needs Chromium or Chrome on the PATH")
    page = Path(shutil.copy("results/small/report.html", tmp_path))
    # The browser's sandbox cannot start as root, which is how containers run tests.
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = [browser, *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    assert "<title>small</title>" in dom
    links = re.findall(r'<\w+ [^<>]*?(?:src|href)="([^"]{0,14})', dom)
    assert [link for link in links if not link.startswith("#")] == ["data:image/png"] * 6
    text = unescape(re.sub("<[^>]*>", " ", dom))
    for words in (
        *(SCRIPT, MODEL, r"<img src=x> \x1b[2J", "noise", "Confusion matrix", "Checked for"),
        *("Most important features", "why boosting stopped", "largest final weights"),
        *("ROC curves", "precision-recall curves", "reliability curves", "after each round"),
    ):
        assert words in text


@pytest.mark.parametrize(
    ("settings", "words", "checks_repeats"),
    [
        ([], "Rows are split at random.", True),
        (["dataset.group=none"], "Rows are split at random.", False),
        (["dataset.group=plot"], "at random, and related rows stay together", True),
        (["dataset.order=rows"], "Rows are split by time", True),
    ],
)
def test_inspect_and_the_page_say_what_was_checked_and_how_rows_are_split(
    cli, no_drawing, settings, words, checks_repeats
):
    if "dataset.group=plot" in settings:
        plants = pd.read_csv("plants.csv")
        plants.assign(plot=plants.index % 30).to_csv("plants.csv", index=False)
    options = [part for setting in settings for part in ("--set", setting)]
    cli("run", "small.yaml", *options)
    page = Path("results/small/report.html").read_text("utf-8")
    for text in (cli("inspect", "small.yaml", *options).out, page):
        assert words in text
        assert ("repeated rows" in text) == checks_repeats
        assert "Other leaks are possible" in text
