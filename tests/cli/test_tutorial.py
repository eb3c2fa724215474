import re
import shlex
from pathlib import Path

import pandas as pd

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_examples_run_in_order_and_do_what_the_text_says(cli, no_drawing):
    variables, runs = {}, []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(code, variables)
        elif language == "yaml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        for line in code.splitlines() if language == "sh" else ():
            command, _, file = line.partition(" > ")
            runs.append(run := cli(*shlex.split(command)[1:]))
            assert run.status == 0, run.err
            if file:
                Path(file).write_text(run.out, "utf-8")

    inspected, first, _, second, *_ = runs
    assert "'customer' is left out as an identifier" in inspected.out
    assert "25 fits" in first.err
    assert " noise (p " in first.out
    assert "10 reused" in second.err
    assert "validate f1" in variables["report"].verdict
    predictions = pd.read_csv("predictions.csv")["prediction"]
    assert list(predictions) == list(variables["predicted"])
    churned = variables["risk"][500:].to_numpy() > 1.8
    assert ((predictions == "yes") == churned).mean() > 1 - churned.mean()
