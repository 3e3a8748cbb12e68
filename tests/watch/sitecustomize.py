"""Logs each host that a Python process looks up or connects to, other than pip, whose host is the registry."""

import os
import sys


def _log(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.environ["ADDRESS_LOG"], "a") as log:  # noqa: PTH123
            log.write(f"{host.decode() if isinstance(host, bytes) else host}\n")


if "pip" not in sys.orig_argv:
    sys.addaudithook(_log)
