"""Run the command that the wheel carries."""

import os
import subprocess
import sys

from ._command import executable


def main() -> None:
    arguments = [executable(), *sys.argv[1:]]
    if os.name == "nt":  # where exec returns to the shell at once
        sys.exit(subprocess.call(arguments))
    os.execv(arguments[0], arguments)


if __name__ == "__main__":
    main()
