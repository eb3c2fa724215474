from adaboost_bench.report.document import Heading, TextTable
from adaboost_bench.report.render.terminal import show


def test_a_table_does_not_repeat_the_heading_above_it(capsys):
    show([Heading("iris"), *(TextTable(title, ["a"], [["1"]]) for title in ("iris", "wine"))])
    printed = capsys.readouterr().out
    assert (printed.count("iris"), printed.count("wine")) == (1, 1)
