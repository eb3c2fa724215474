import os
import subprocess
import sys

import pytest

SOURCES = {
    "own_kernel": """
from adaboost_bench.trees.jit.compiling import announcing, {decorator}
from own_subroutine import amount

@{decorator}
def answer():
    return amount()

with announcing(lambda: print("compiled")):
    print(answer())
""",
    "own_subroutine": """
from adaboost_bench.trees.jit.compiling import subroutine
from shared.constants import AMOUNT

@subroutine
def amount():
    return AMOUNT
""",
    "shared/constants": "AMOUNT = {amount}",
}


def run(folder, amount=1, decorator="kernel", **variables):
    """Import a kernel in a new process, from a folder in which nothing can be cached."""
    (folder / "shared").mkdir(exist_ok=True)
    (folder / "__pycache__").touch()  # Not even root can make this folder now.
    for name, source in SOURCES.items():
        (folder / f"{name}.py").write_text(source.format(amount=amount, decorator=decorator))
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA")}
    environment |= {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "user")} | variables
    command = [sys.executable, "-B", "-c", "import own_kernel"]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_the_cache_serves_until_an_imported_file_or_the_processor_changes(tmp_path):
    assert run(tmp_path) == ["compiled", "1"]
    assert run(tmp_path) == ["1"]
    assert run(tmp_path, 2) == ["compiled", "2"]
    assert run(tmp_path, 2, NUMBA_CPU_NAME="generic") == ["compiled", "2"]


def test_a_summing_kernel_notices_edits_too(tmp_path):
    assert run(tmp_path, 1, "summing_kernel") == ["compiled", "1"]
    assert run(tmp_path, 2, "summing_kernel") == ["compiled", "2"]


@pytest.mark.skipif(sys.platform == "win32", reason="the home folder is found another way")
def test_kernels_run_with_no_folder_to_write_to(tmp_path):
    nowhere = str(tmp_path / "__pycache__" / "home")
    assert run(tmp_path, HOME=nowhere, XDG_CACHE_HOME=nowhere) == ["compiled", "1"]
    assert not list(tmp_path.rglob("*.nbi"))
