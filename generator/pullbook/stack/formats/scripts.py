"""Install scripts, which are never run."""

from pullbook.stack.formats.disk import Copied
from pullbook.stack.formats.file import PinsFile, Said
from pullbook.stack.formats.installs import Installation
from pullbook.stack.shell.flow import Flow
from pullbook.stack.shell.syntax import Script
from pullbook.stack.shell.values import ShellState


def parse(file: PinsFile) -> Said:
    """Read a shell script."""
    machine = Installation(file)
    # A path is from the folder that the script starts in, or is worked out from `$0`.
    top, own_path = file.folders[-1].as_posix(), (file.folders[0] / file.path.name).as_posix()
    machine.disk += Copied(".", "."), Copied(top, top)
    shell = ShellState(dict.fromkeys(("0", "BASH_SOURCE"), own_path))
    Flow(machine, shell).follow(Script.of(file.text), file.name)
    return iter(machine.result())
