"""The entry point of the `sentjax` command."""

import gc
import sys

from sentjax.cli import main


def run_cli() -> None:
    # Importing JAX and numba creates many objects that live until exit. Garbage collection passes over them,
    # during the run and again at exit, would make a short run a third slower.
    gc.set_threshold(1_000_000)
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run_cli()
