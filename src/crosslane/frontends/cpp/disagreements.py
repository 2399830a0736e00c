"""Where the host pass and the device pass mean different things by one name, which would give a wrong answer."""

from __future__ import annotations

import re

from crosslane.errors import CompileError, Location
from crosslane.frontends.cpp.files import Files

_CLASS = re.compile(r'^%"?(?:struct|class|union)\.(.+?)(?:\.\d+)?"? = type (.*)', re.M)
_WITH_A_LAMBDA = r"(_Z\w*Ul\w+E\d*_\w*)"


def check_layouts(host_ir: str, device_ir: str, files: Files) -> None:
    """`long double` is `double` on the device, so the two sides would find a class's fields in different places."""
    # The instances of a template share a name, so a class counts only if the host lacks one that the device has.
    on_host, on_device = ({(one[1], one[2]) for one in _CLASS.finditer(text)} for text in (host_ir, device_ir))
    wide = {name for name, fields in on_host if re.search(r"\b(?:x86_)?fp(?:80|128)\b", fields)}
    for name, fields in sorted(on_device - on_host):
        if name in wide and re.search(r"\bdouble\b", fields):
            problem = f"device code uses '{name}', whose long double is a double there, so its layout is not the host's"
            raise CompileError.at(Location(files.source.name), f"{problem}; use double")


def check_lambdas(host_ir: str, device_ir: str, files: Files) -> None:
    """Lambdas are numbered within their function, so if a pass sees one more, a launch would run another's code."""
    on_host = set(re.findall(rf'^@\d+ = .* c"{_WITH_A_LAMBDA}\\00"', host_ir, re.M))
    on_device = set(re.findall(rf"^define .*\bptx_kernel void @{_WITH_A_LAMBDA}\(", device_ir, re.M))
    if on_host - on_device and on_device - on_host:
        problem = "a function that gives a lambda to a kernel has another lambda in only one of host and device code"
        raise CompileError.at(Location(files.source.name), f"{problem}; move that one to a function of its own")
