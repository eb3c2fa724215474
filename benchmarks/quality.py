"""What the defaults and the best-*.yaml configs score, on rows that no choice has seen."""

import logging

import pandas as pd

import adaboost_bench

TUNED_ON = (  # noqa: SIM905
    "anneal audiology breast-cancer breast-w credit-a diabetes heart-c hepatitis ionosphere iris "
    "labor lymph sick sonar vehicle vote"
).split()
HELD_OUT = ["autos", "colic", "glass", "hypothyroid", "kr-vs-kp", "segment", "soybean"]


def uci_accuracies() -> pd.DataFrame:
    report = adaboost_bench.run(
        {
            "dataset": [f"uci/{name}" for name in TUNED_ON + HELD_OUT],
            "evaluation": {"folds": 5, "test_size": 0},
            "metrics": ["accuracy"],
            "algorithm": ["adaboost_mh", "adaboost_mr"],
            "baselines": ["random_forest", "lightgbm", "AdaBoostClassifier"],
        }
    )
    scores = report.summary.query("split == 'validate'")
    table = scores.pivot_table("mean", "dataset", "model", sort=False).rename(
        lambda name: name.removeprefix("uci/")
    )
    means = {"tuned on": TUNED_ON, "held out": HELD_OUT, "all": TUNED_ON + HELD_OUT}
    return pd.concat([table, pd.DataFrame({k: table.loc[v].mean() for k, v in means.items()}).T])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print(uci_accuracies().round(4).to_string(), flush=True)
    for name in ("bank", "drybean", "yelp", "yeast"):
        scores = adaboost_bench.run(f"best-{name}").summary.query("split == 'test'")
        table = scores.pivot_table("mean", "model", "metric", sort=False)
        print(f"\n{name}, test rows\n{table.round(4).to_string()}", flush=True)
