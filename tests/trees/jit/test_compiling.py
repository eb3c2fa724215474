import os
import subprocess
import sys

KERNEL = """
from adaboost_bench.trees.jit.compiling import is_cached, kernel
from own_step import amount

@kernel
def answer():
    return amount()

print(is_cached(answer), answer())
"""
STEP = """
from adaboost_bench.trees.jit.compiling import subroutine

@subroutine
def amount():
    return {}
"""


def run(folder, amount):
    (folder / "own_step.py").write_text(STEP.format(amount))
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA")}
    environment |= {"XDG_CACHE_HOME": str(folder / "user")}
    command = [sys.executable, "-B", "-c", "import own_kernel"]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).split()


def test_kernels_are_cached_without_writing_beside_them_and_notice_an_edited_step(tmp_path):
    (tmp_path / "own_kernel.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()  # Not even root can make this folder now.
    assert run(tmp_path, 1) == ["False", "1"]
    assert run(tmp_path, 1) == ["True", "1"]
    assert run(tmp_path, 2) == ["False", "2"]
