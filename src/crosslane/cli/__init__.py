"""The `crosslane` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`, and is listed
in `commands`; or it takes a compiler's flags, and has `run_words(words)`.

The exit status is 0 when done, 1 when the input was refused, and 2 for wrong usage. No failure shows a traceback,
and an output file is written whole or not at all. This file, `commands`, `inputs`, `output` and the commands for
shaders import neither the runtime nor a name from `crosslane` itself: `_crosslane_launch` says why.
"""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from crosslane.errors import CompileError, Error, FlagError

WITH_OWN_FLAGS = ("run", "cc", "glslc", "dxc", "capture", "profile")
_UNLISTED = "serve"
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports those signals


def main(words: Sequence[str] | None = None) -> int:
    if words is None:
        words = sys.argv[1:]
        atexit.register(gc.freeze)  # Python's last collections would take a sixth of a short command's time
    try:
        has_own_flags = words and words[0] in (*WITH_OWN_FLAGS, _UNLISTED)
        command, rest = (words[0], words[1:]) if has_own_flags else ("commands", words)
        try:
            importlib.import_module(f"{__name__}.{command}").run_words(rest)
        finally:
            sys.stdout.flush()
        return 0
    except FlagError as error:
        print(f"crosslane {words[0]}: error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains too
        return _PIPE_CLOSED
    except CompileError as error:
        print(error, file=sys.stderr)
    except (Error, OSError) as error:
        print(f"crosslane: error: {error}", file=sys.stderr)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        hint = "PYTHONDEVMODE=1 shows the traceback"
        print(f"crosslane: error: a bug in crosslane ({type(error).__name__}: {error}); {hint}", file=sys.stderr)
    return 1


def main_cc() -> int:
    sys.argv.insert(1, "cc")
    return main()
