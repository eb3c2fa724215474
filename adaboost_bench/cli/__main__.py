"""`python -m adaboost_bench.cli`, for where the script is not on the path."""

from adaboost_bench.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
