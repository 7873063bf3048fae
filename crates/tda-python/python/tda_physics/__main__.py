"""The `tda` command, which is also `python -m tda_physics`."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait until the command returns.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
