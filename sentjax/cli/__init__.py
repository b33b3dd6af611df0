"""The command line.

Each command is a module with `define_flags(flag_values)` and `run_command(flag_values, arguments)`.
"""

import sys
from collections.abc import Sequence
from importlib import import_module

from absl import flags

from sentjax.cli.console import configure_console
from sentjax.cli.destinations import protect_input_paths
from sentjax.cli.flag_parsing import PathParser, expand_flagfiles, format_help, rewrite_parameters_as_flags
from sentjax.utils.errors import InputError, SentjaxError

COMMANDS = {
    "demo": "train on real reviews, show vectors and predictions, and write a report",
    "train": "learn word vectors, and a scorer of texts, from a file of texts",
    "prepare": "tokenise and tag a file once, for many runs",
    "neighbors": "list the words nearest to some words",
    "export": "write vectors in another tool's format",
    "evaluate": "score the predictions of runs and lexicons, and compare vectors",
    "predict": "give each text of a file its sentiment, and the phrases that decided",
    "report": "write one HTML page about one or several runs",
    "lexicon": "build a sentiment lexicon from a file of texts",
    "tag": "mark words as positive or negative in context",
    "analyze": "find what texts praise and complain about, by group",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command in `argv`, and returns its exit status. A user error prints one line to stderr."""
    flag_values = flags.FlagValues()
    with configure_console(flag_values):
        try:
            _dispatch_command(flag_values, *(sys.argv[1:] if argv is None else argv))
            return 0
        except (SentjaxError, flags.Error) as error:
            message = rewrite_parameters_as_flags(str(error), flag_values)
        except MemoryError:
            message = "out of memory: " + (
                "lower --dim or raise --min_count" if "dim" in flag_values else "use less data"
            )
        # Raised by temporary files or the compilation cache. Writers of results raise their own errors.
        except OSError as error:
            message = f"{error}: check the free space in TMPDIR and SENTJAX_CACHE"
        except KeyboardInterrupt:
            return 130
        print(f"sentjax: {message}", file=sys.stderr)
        return 1


def _dispatch_command(flag_values: flags.FlagValues, name: str = "--help", *arguments: str) -> None:
    if name in ("--help", "-h", "help"):
        commands = "".join(f"  {command:<10} {description}\n" for command, description in COMMANDS.items())
        print(
            f"usage: sentjax COMMAND [FLAGS]\n\n{commands}\nsentjax COMMAND --help lists a command's flags."
        )
        return
    if name not in COMMANDS:
        raise InputError(f"there is no command {name!r}: choose from {', '.join(COMMANDS)}")
    command = import_module(f"{__name__}.{name}")
    command.define_flags(flag_values)
    if {"--help", "-h"} & set(arguments):
        print(format_help(command.__doc__ or "", flag_values))
        return
    flagfiles: list[str] = []
    positional = list(
        map(PathParser().parse, flag_values([name, *expand_flagfiles(arguments, flagfiles)])[1:])
    )
    with protect_input_paths(flag_values, [*positional, *flagfiles]):
        command.run_command(flag_values, positional)
