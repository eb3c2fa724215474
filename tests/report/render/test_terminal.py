from adaboost_bench.report.document import Heading, TextTable
from adaboost_bench.report.render.terminal import show


def test_a_table_does_not_repeat_the_heading_above_it(capsys):
    show([Heading("iris"), *(TextTable(title, ["a"], [["1"]]) for title in ("iris", "wine"))])
    printed = capsys.readouterr().out
    assert (printed.count("iris"), printed.count("wine")) == (1, 1)


def test_a_narrow_table_wraps_between_words_before_it_cuts_a_name(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    show([TextTable("", ["model", "label noise", "f1"], [["adaboost_samme", "0", "0.912"]], (), 2)])
    printed = capsys.readouterr().out
    assert "adaboost_samme" in printed and "0.912" in printed
    assert max(map(len, printed.splitlines())) <= 30
