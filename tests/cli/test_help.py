import re
import shlex
from importlib import import_module

import pytest
from absl.flags import FlagValues

from sentjax.cli import COMMANDS, main


@pytest.mark.parametrize("name", COMMANDS)
def test_help_lists_exactly_the_commands_flags_and_valid_examples(name, capsys):
    assert main([name, "--help"]) == 0
    text, flag_values = capsys.readouterr().out, FlagValues()
    import_module(f"sentjax.cli.{name}").define_flags(flag_values)
    assert re.findall(r"^  --(\w+) +\S", text, re.MULTILINE) == list(flag_values)
    assert {"logtostderr", "verbosity", "helpfull"}.isdisjoint(flag_values)
    examples = re.findall(rf"^sentjax {name}\b.*", text.replace("\\\n", ""), re.MULTILINE)
    assert examples
    for example in examples:
        flag_values(shlex.split(example, comments=True)[1:])  # raises on a flag that the command lacks
