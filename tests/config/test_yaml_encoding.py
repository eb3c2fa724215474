import pytest

from adaboost_bench.config import yaml_text


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("≤50K", "utf-8"), ("CO₂", "utf-8"), ("CO₂", "utf-8-sig"), ("да", "utf-16"), ("é", "cp1252")],
)
def test_a_config_keeps_its_letters(tmp_path, word, encoding):
    (path := tmp_path / "a.yaml").write_text(f"positive: {word}\n", encoding)
    assert yaml_text.read(path) == {"positive": word}
