"""`python -m boxeval`: the command, which the package's library includes."""

import os
import signal
import sys

from boxeval._inputs import encode_c_strings
from boxeval._library import native

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(native.boxeval_run_command(len(sys.argv), encode_c_strings(map(os.fsencode, sys.argv))))
