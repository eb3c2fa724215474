from pathlib import Path

import pytest

from adaboost_bench.report.store import reproduction

CONFIGS = {
    "yelp-leak": """\
dataset: {path: plants.csv, target: kind, leak_targets: true}
metrics: [accuracy]
algorithm: decision_tree
published: {source: Table 4, models: {decision_tree: {validate: 1, test: 1}}}
""",
    "yelp": """\
dataset: {path: plants.csv, target: kind}
metrics: [accuracy]
algorithm: decision_tree
baselines: knn
published:
  source: Table 4
  models:
    decision_tree: {validate: 1, test: 1, note: The labels leaked.}
    knn: {test: 0.1, note: Copied from another table.}
""",
    "german-table1": """\
dataset: iris
metrics: [error, fit_seconds]
algorithm: knn
baselines: majority
claims:
  - {text: Neighbours help., models: knn}
  - {text: Guessing is best., models: majority}
  - {text: Guessing is quick., models: majority, metric: fit_seconds}
""",
}


@pytest.fixture(autouse=True)
def small_papers(project, no_drawing, monkeypatch):
    paths = {name: Path(f"{name}.yaml") for name in CONFIGS}
    for name, path in paths.items():
        path.write_text(CONFIGS[name])
    monkeypatch.setattr(reproduction, "shipped_configs", lambda: paths)


def test_the_page_counts_cells_gives_reasons_and_judges_claims(cli):
    assert cli("reproduce").status == 0
    page = Path("results/README.md").read_text("utf-8")
    assert "2 of the 3 published cells reproduce" in page
    assert page.index("## yelp\n") < page.index("## yelp-leak (targets leaked")
    for words in (
        "decision_tree: The labels leaked.",
        "knn: Copied from another table.",
        "| Neighbours help. | yes |",
        "| Guessing is best. | no |",
        "| Guessing is quick. | see report.html |",
    ):
        assert words in page
    cli("reproduce", "--fresh")
    assert Path("results/README.md").read_text("utf-8") == page


def test_missing_data_costs_only_its_own_configs_and_fails(cli):
    Path("plants.csv").unlink()
    run = cli("reproduce")
    assert run.status == 2
    assert "yelp is missing (data: plants)" in run.err.splitlines()[-1]
    assert Path("results/german-table1/summary.csv").exists()
    assert "yelp is missing" in Path("results/README.md").read_text("utf-8")


def test_a_partial_page_does_not_replace_the_full_one(cli):
    cli("reproduce")
    page = Path("results/README.md").read_bytes()
    Path("plants.csv").unlink()
    assert "README.partial.md" in cli("reproduce").err
    assert Path("results/README.md").read_bytes() == page
