"""The parameters that LightGBM, XGBoost and CatBoost take beyond, or in place of, their own list.

Each function is given the class's named parameters, and maps every name that the library knows to
the one to pass. An alias has to become the named parameter, whose default would otherwise win.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

Names = dict[str, str]


def _with_synonyms(named: Names, groups: Iterable[list[str]]) -> Names:
    names = dict(named)
    for group in groups:
        names |= dict.fromkeys(group, next((name for name in group if name in named), group[0]))
    return names


def _lightgbm(named: Names) -> Names:
    from lightgbm.basic import _ConfigAliases  # LightGBM has no public list.

    return _with_synonyms(named, _ConfigAliases._get_all_param_aliases().values())


def _xgboost(named: Names) -> Names:
    synonyms = [
        ["learning_rate", "eta"],
        ["gamma", "min_split_loss"],
        ["reg_alpha", "alpha"],
        ["reg_lambda", "lambda"],
        ["n_jobs", "nthread"],
        ["random_state", "seed"],
    ]
    return _with_synonyms({name: name for name in _xgboost_settings()} | named, synonyms)


@cache
def _xgboost_settings() -> list[str]:
    from xgboost import Booster

    def leaves(node: Any) -> Iterator[str]:
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(value) if isinstance(value, dict | list) else [str(key)]

    kinds = ("gbtree", "dart", "gblinear")
    boosters = (Booster({"booster": kind, "num_feature": 1, "verbosity": 0}) for kind in kinds)
    return [name for each in boosters for name in leaves(json.loads(each.save_config())["learner"])]


def _catboost(named: Names) -> Names:
    return _with_synonyms(named, [["random_state", "random_seed"]])


KEYWORDS: dict[str, Callable[[Names], Names]] = {
    "lightgbm": _lightgbm,
    "xgboost": _xgboost,
    "catboost": _catboost,
}
