import pytest

from tests.experiment.commands import Bench


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path)
    yield bench
    bench.close()


@pytest.fixture(scope="session")
def undisturbed_tables(tmp_path_factory):
    """The CSV files of a run with one job that nothing happened to."""
    folder = tmp_path_factory.mktemp("undisturbed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADABOOST_BENCH_CACHE", str(folder / "cache"))
        bench = Bench(folder)
        bench.finish(bench.run("--jobs", "1"))
    return bench.tables()
