"""What kernels print."""

import sys


def write_output(output: bytes, dropped_prints: int) -> None:
    """Through `sys.stdout`, so that notebooks and redirection see it."""
    if output and sys.stdout:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        print(output.decode(errors="replace").encode(encoding, "replace").decode(encoding), end="", flush=True)
    if dropped_prints:
        message = f"crosslane: the kernel printed too much; {dropped_prints} calls of printf were dropped"
        print(message, file=sys.stderr)
