"""Regenerates every table of docs/results/papers.md, or only those of the named experiments.

python experiments/papers.py [EXPERIMENT...] [--out=DIR] [--seeds=N] [--quick] [--report_only]
"""

import subprocess
import sys
from pathlib import Path

from absl import app
from absl.flags import FLAGS

EXPERIMENTS_DIRECTORY = Path(__file__).parent


def main(argv: list[str]) -> None:
    available_names = sorted(file.stem for file in EXPERIMENTS_DIRECTORY.glob("flags/quick/*.flags"))
    flags = [argument for argument in argv[1:] if argument.startswith("-")]
    names = [argument for argument in argv[1:] if argument not in flags]
    if not set(names) <= set(available_names):
        raise app.UsageError(
            f"Unknown experiment: choose from {', '.join(available_names)}. Write flags as --name=value."
        )
    commands = {
        name: [sys.executable, f"{EXPERIMENTS_DIRECTORY / name}.py", *flags]
        for name in names or available_names
    }
    if failed_names := [name for name, command in commands.items() if subprocess.run(command).returncode]:
        sys.exit(f"These experiments failed: {', '.join(failed_names)}")


if __name__ == "__main__":
    app.run(main, flags_parser=lambda argv: FLAGS(argv, known_only=True))
