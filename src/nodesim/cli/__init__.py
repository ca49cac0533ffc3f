"""The `nodesim` command: how it starts, fails and stops."""

import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from nodesim.cli.messages import for_the_terminal, typed
from nodesim.errors import NodesimError
from nodesim.runtime.atomic import discard_all


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    from nodesim.cli.app import app

    typed[:] = [
        word for it in arguments for word in (it.split("=", 1) if it.startswith("--") else [it])
    ]
    try:
        status = app(arguments or ["--help"], prog_name="nodesim", standalone_mode=False)
        sys.stdout.flush()
    except NodesimError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("out of memory; ask for less, or write the result to a file with -o", 1)
    except OSError as error:
        return _fail(str(error), 1)
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer does not name its usage errors' base
            raise
        return _fail(f"{error.format_message().rstrip('.')}; see --help", 2)
    return status or 0


def main() -> NoReturn:
    """The work runs beside the main thread, which is thus always free to answer Ctrl-C."""
    gc.disable()  # for the first seconds: imports make many objects and no garbage
    status = [1]

    def work() -> None:
        try:
            status[0] = run(sys.argv[1:])
        except SystemExit as exit:
            status[0] = exit.code if isinstance(exit.code, int) else 1

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"):
        if (stop := getattr(signal, name, None)) and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, lambda number, _: _stop(128 + number))  # nohup ignores SIGHUP
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(2)
    gc.enable()
    while worker.is_alive():
        worker.join(0.1)
    with suppress(OSError):
        sys.stdout.flush()
    _stop(status[0])


def _stop(status: int) -> NoReturn:
    discard_all()
    if status > 128 and sys.stderr.isatty():
        with suppress(OSError):  # the terminal may be gone
            os.write(2, b"\x1b[?25h\n")  # a progress bar hides the cursor
    os._exit(status)  # without waiting for running kernels, or for Numba to unload


def _fail(message: str, status: int) -> int:
    print(f"nodesim: error: {for_the_terminal(message)}", file=sys.stderr, flush=True)
    return status
