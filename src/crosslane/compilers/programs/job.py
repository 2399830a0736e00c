"""What a compiler's command line asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from crosslane.errors import CompileError


class NeedsLinkingError(CompileError):
    """Device code uses what its own file does not define, and the job is not relocatable."""


class Goal(Enum):
    EXECUTABLE = auto()
    SHARED_LIBRARY = auto()
    STATIC_LIBRARY = auto()
    OBJECTS = auto()
    DEVICE_LINK = auto()
    PREPROCESSED = auto()
    DEPENDENCIES = auto()
    VERSION = auto()


class Input(NamedTuple):
    path: str
    language: str | None = None  # from `-x`: cuda, hip, c++ or c


@dataclass
class Rules:
    """What a Makefile is told about the files that an object depends on."""

    wanted: bool = False
    file: str | None = None
    targets: list[str] = field(default_factory=list)
    phony: bool = False


@dataclass
class Job:
    vendor: str | None = None  # cuda or hip, if the command's name or a flag tells
    toolkit: str | None = None  # the folder from `crosslane toolkit` that the command is in
    goal: Goal = Goal.EXECUTABLE
    sources: list[Input] = field(default_factory=list)
    objects: list[str] = field(default_factory=list)
    output: str | None = None
    output_folder: str = ""
    rules: Rules = field(default_factory=Rules)
    verbose: bool = False

    defines: dict[str, str] = field(default_factory=dict)
    undefines: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)
    system_dirs: list[str] = field(default_factory=list)
    forced_includes: list[str] = field(default_factory=list)
    std: str = "gnu++17"

    fast_math: bool = False
    contract: bool = True
    relocatable: bool = False

    host_compiler: str | None = None
    host_flags: list[str] = field(default_factory=list)  # for code generation, by Clang or the system's compiler
    plain_flags: list[str] = field(default_factory=list)  # for the system's compiler alone
    link_flags: list[str] = field(default_factory=list)  # with the libraries, in order
