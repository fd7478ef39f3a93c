#!python
"""Installed as `coppice`: hands over to the command in the package, without importing that."""

import os
import signal
import sys
from importlib.util import find_spec

package = find_spec("coppice")
if package is None or package.origin is None:
    sys.exit("coppice: this Python does not have the package coppice")
program = os.path.join(os.path.dirname(package.origin), "bin", "coppice")
# Python ignores this signal, and the command would inherit that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(program, [program, *sys.argv[1:]])
