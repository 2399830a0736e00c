"""The command lines of nvcc and hipcc, and of the host compiler behind them.

A flag that cannot matter is accepted. One that would change the meaning is honoured or refused, and so is any that is
not known.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from crosslane.compilers.programs.job import Goal, Input, Job
from crosslane.compilers.source_files import read_flags
from crosslane.errors import FlagError
from crosslane.toolchain.system import FOLDER_VARIABLES

_MOST_OPTION_FILES = 100
_LINKER_INPUT = re.compile(r".*\.(a|lib|so(\.[\d.]+)?)")
# nvcc's `-DA=1,B=2` and `-DA,B`, but not the `-DTYPES=int,float` that is one macro to other compilers.
_SEVERAL_MACROS = re.compile(r"\w+(,\w+(=[\w.+-]*)?)+|\w+=[\w.+-]*(,[A-Za-z_]\w*=[\w.+-]*)+")
_LANGUAGES = {"cu": "cuda", "cuda": "cuda", "hip": "hip", "c++": "c++", "c": "c", "none": None}
_STANDARDS = {"98": "11", "03": "11", "0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23"}
# What they offer is in our own library, or is refused where a program calls it.
_VENDOR_LIBRARY = re.compile(
    r"(cuda(rt|devrt)?|cu(blas(Lt)?|fftw?|rand|solver(Mg)?|sparse(Lt)?|dnn|tensor|pti|libos|file|filt)|npp[a-z]*|[nr]ccl"
    r"|nv(rtc(-builtins)?|ToolsExt|tx3interop|idia-ml|jpeg|JitLink|ptxcompiler)|amdhip64|hsa-runtime64|MIOpen|roctx64"
    r"|roctracer64|(hip|roc)(blas(lt)?|fft|rand|solver|sparse|rtc))(_static)?"
)
_NO_EFFECT = re.compile(
    r"-f(lto.*|no-lto|(no-)?fat-lto-objects|(no-)?use-linker-plugin|(no-)?diagnostics-.*|(no-)?color-diagnostics"
    r"|(no-)?(pic|PIC|pie|PIE)|error-limit=.*|(no-)?(gpu|hip|cuda)-.*|offload-lto.*)|-R.*|-pipe|-save-temps.*"
    r"|-m(no-)?(unsafe-fp-atomics|cumode|xnack|sram-ecc|tgsplit|amdgpu-.*|code-object-version=.*)|-mno-wavefrontsize64"
    r"|--(no-)?(offload|hip|rocm|amdgpu|gpu|cuda)-.*|--(rtlib|unwindlib)=.*|-nogpu(lib|inc)|-parallel-jobs=.*"
)
# GCC's warnings and tuning, which Clang does not know.
_FOR_PLAIN_SOURCES = re.compile(
    r"-W.*|-w|-pedantic.*|-ansi|-std=(c|gnu)\d.|-f(no-)?(opt-info.*|tree-.*|ipa-.*|loop-.*|graphite.*|gnu-unique|permissive"
    r"|max-errors=.*|message-length=.*|ext-numeric-literals|var-tracking.*|vect-cost-model.*|predictive-commoning"
    r"|aggressive-loop-optimizations|cx-.*|concepts.*|new-inheriting-ctors|aligned-new=.*)"
)
_FOR_BOTH_STAGES = re.compile(r"-f(no-)?sanitize.*|-pthread|-pg")
_FOR_CODE = re.compile(r"-[fm].+|-O(\d*|[sgz])|-g.*")
_FOR_LINKING = re.compile(r"-Wl,.*|-s|-rdynamic|-(no-)?pie|-(static|shared)-lib.+|-fuse-ld=.*|-no\w*(lib|file)s?")


Action = Callable[["_Parser", str], object]


class UnknownFlagError(FlagError):
    """It may have been meant for something else than the compiler."""


class _Flag(NamedTuple):
    takes_value: bool
    action: Action
    vendor: str | None


_FLAGS: dict[str, _Flag] = {}
_JOINED = ("-isystem", "-iquote", "-MF", "-MT", "-MQ", "-I", "-D", "-U", "-L", "-l", "-o", "-x", "-t")


def parse(words: Iterable[str], vendor: str | None = None) -> Job:
    parser = _Parser(Job(vendor))
    parser.read(words)
    job = parser.job
    for folders, variable in zip((job.include_dirs, job.system_dirs), FOLDER_VARIABLES, strict=True):
        if value := os.environ.get(variable):
            folders += [folder or "." for folder in value.split(os.pathsep)]
    if job.vendor != "hip":  # to nvcc, `-x` is for the files before it too
        job.sources = [one._replace(language=one.language or parser.language) for one in job.sources]
    return job


class _Parser:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.language: str | None = None
        self.for_host = False  # within -Xcompiler
        self._words: deque[str] = deque()
        self._option_files = 0

    def read(self, words: Iterable[str]) -> None:
        outer, self._words = self._words, deque(words)
        while self._words:
            self._take(self._words.popleft())
        self._words = outer

    def read_file(self, path: str) -> None:
        self._option_files += 1
        if self._option_files > _MOST_OPTION_FILES:
            raise FlagError(f"{path}: more than {_MOST_OPTION_FILES} files of options; does one name itself?")
        self._words.extendleft(reversed(_split(read_flags(path), path)))

    def read_for_host(self, value: str) -> None:
        self.for_host = True
        self.read(_listed(value))
        self.for_host = False

    def skip(self, pattern: str) -> bool:
        """Whether the next word matched, and is gone."""
        return bool(self._words and re.fullmatch(pattern, self._words[0]) and self._words.popleft())

    def _take(self, word: str) -> None:
        name, equals, value = word.partition("=")
        if word.startswith("@"):
            self.read_file(word[1:])
        elif word.startswith("-Wp,"):
            self.read(word.split(",")[1:])
        elif word == "-O" and self._words and self._words[0].isdecimal():
            self._take(word + self._words.popleft())
        elif not word.startswith("-"):
            self._add_input(word)
        elif word in _FLAGS:
            if _FLAGS[word].takes_value and not self._words:
                raise FlagError(f"the flag '{word}' needs a value")
            self._apply(word, self._words.popleft() if _FLAGS[word].takes_value else word)
        elif equals and name in _FLAGS and _FLAGS[name].takes_value:
            self._apply(name, value)
        elif not self._pass_on(word):
            joined = next((prefix for prefix in _JOINED if word.startswith(prefix)), None)
            if not joined or (joined == "-t" and not word[2:].isdecimal()):
                raise UnknownFlagError(f"the flag '{word}' is not known")
            self._apply(joined, word[len(joined) :])

    def _apply(self, name: str, value: str) -> None:
        self.job.vendor = self.job.vendor or _FLAGS[name].vendor
        _FLAGS[name].action(self, value)

    def _pass_on(self, word: str) -> bool:
        job = self.job
        if _FOR_LINKING.fullmatch(word):
            job.link_flags.append(word)
        elif _FOR_PLAIN_SOURCES.fullmatch(word):
            job.plain_flags.append(word)
        elif _NO_EFFECT.fullmatch(word):
            pass
        elif _FOR_BOTH_STAGES.fullmatch(word):
            job.host_flags.append(word)
            job.link_flags.append(word)
        elif _FOR_CODE.fullmatch(word):
            job.host_flags.append(word)
        else:
            return False
        return True

    def _add_input(self, path: str) -> None:
        if path.endswith((".o", ".obj", ".lo")):
            self.job.objects.append(path)
        elif _LINKER_INPUT.fullmatch(path):
            self.job.link_flags.append(path)
        else:
            self.job.sources.append(Input(path, self.language))


def _split(text: str, what: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise FlagError(f"{what}: {str(error).lower()}") from None


def _listed(value: str) -> list[str]:
    """As nvcc reads `-Xcompiler a,b`: commas and spaces separate, unless quoted or escaped."""
    if value.startswith(("-Wl,", "-Wp,")):
        return _split(value, value)
    return _split(re.sub(r'("[^"]*"|\\.)|,', lambda found: found[1] or " ", value), value)


def _paths(value: str) -> list[str]:
    return [value] if os.path.exists(value) else [path for path in value.strip('"').split(",") if path]


def _declare(names: str, action: Action, vendor: str | None = None) -> None:
    """A name that ends in `=` takes a value."""
    for name in names.split():
        _FLAGS[name.removesuffix("=")] = _Flag(name.endswith("="), action, vendor)


def _flag(names: str, vendor: str | None = None) -> Callable[[Action], None]:
    return lambda action: _declare(names, action, vendor)


def _set(names: str, vendor: str | None = None, **fields: object) -> None:
    _declare(names, lambda parser, _: vars(parser.job).update(fields), vendor)


def _refuse(names: str, reason: str) -> None:
    def refusal(name: str) -> Action:
        def refuse(parser: _Parser, value: str) -> None:
            raise FlagError(f"the flag '{name.removesuffix('=')}' is not supported: {reason}")

        return refuse

    for name in names.split():
        _declare(name, refusal(name))


def _truth(value: str) -> bool:
    if value not in ("true", "false", "1", "0"):
        raise FlagError(f"a flag takes true or false, not '{value}'")
    return value in ("true", "1")


_set("-c --compile", goal=Goal.OBJECTS)
_set("-dc --device-c", "cuda", goal=Goal.OBJECTS, relocatable=True)
_set("-dw --device-w", "cuda", goal=Goal.OBJECTS, relocatable=False)
_set("-lib --lib --emit-static-lib", goal=Goal.STATIC_LIBRARY)
_set("-dlink --device-link", "cuda", goal=Goal.DEVICE_LINK)
_set("-E --preprocess", goal=Goal.PREPROCESSED)
_set("-M -MM --generate-dependencies --generate-nonsystem-dependencies", goal=Goal.DEPENDENCIES)
_set("--version -V -print-targets", goal=Goal.VERSION)
_set("-link --link")
_set("-v --verbose", verbose=True)
_set("--use_fast_math -use_fast_math", "cuda", fast_math=True)
_set("-fgpu-rdc", "hip", relocatable=True)
_set("-fno-gpu-rdc", "hip", relocatable=False)

# The device is chosen when the program starts, and its code is always optimised and has line numbers.
_set("-arch= --gpu-architecture= -code= --gpu-code= -gencode= --generate-code=", "cuda")
_set("--offload-arch= --amdgpu-target= --hip-link", "hip")
_set(
    """
    -G --device-debug -lineinfo --generate-line-info -src-in-ptx --source-in-ptx -dopt= --dopt= -Xptxas= -Xnvlink=
    --ptxas-options= --nvlink-options= -Xcudafe= -Xcicc= -Xfatbin= -maxrregcount= --maxrregcount= -dlto --dlink-time-opt
    -extra-device-vectorization --extra-device-vectorization -res-usage --resource-usage -restrict --restrict
    -ftz= --ftz= -prec-div= --prec-div= -prec-sqrt= --prec-sqrt= -cudart= --cudart= -cudadevrt= --cudadevrt=
    -expt-relaxed-constexpr --expt-relaxed-constexpr -expt-extended-lambda --expt-extended-lambda -extended-lambda
    --extended-lambda -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -forward-unknown-opts
    -forward-unknown-to-host-linker --forward-unknown-to-host-linker --forward-unknown-opts -t= --threads=
    -allow-unsupported-compiler --allow-unsupported-compiler -split-compile= --split-compile= -keep --keep -keep-dir=
    --keep-dir= --save-temps -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets --Wno-deprecated-declarations
    --disable-warnings --Wreorder --Werror= -diag-suppress= --diag-suppress= -diag-warn= --diag-warn= -diag-error=
    --diag-error= -err-no --display-error-number --display_error_number -compress-mode= --compress-mode= -no-compress
    --no-compress -m64 --m64 -mllvm= -Xoffload-linker= -use-local-env --use-local-env -ewp -objtemp
    -static-global-template-stub= --static-global-template-stub= -device-entity-has-hidden-visibility=
    --device-entity-has-hidden-visibility= -frandom-seed= -stdlib=libstdc++ -noeh --no-exceptions
    -nohdinitlist --no-host-device-initializer-list -nohdmoveforward --no-host-device-move-forward
    """
)

_refuse(
    "-ptx --ptx -cubin --cubin -fatbin --fatbin --genco --cuda-device-only",
    "objects hold no vendor's code; `crosslane compile` writes PTX and AMD code objects",
)
_refuse("-S -cuda --cuda -emit-llvm -optix-ir --optix-ir --offload-device-only", "the outputs are objects and programs")
_refuse("-run --run", "use `crosslane run`")
_refuse("-m32 -mx32", "host and device code are 64-bit")
_refuse("-static -static-pie", "a program loads its kernels as shared objects")
_refuse("-stdlib=libc++", "host code uses the C++ library of the system's compiler")
_refuse("-mwavefrontsize64", "a warp has 32 threads on every device")
_refuse("-fopenmp-targets= -foffload=", "OpenMP runs on the host alone")

_declare("-o= --output-file=", lambda parser, value: setattr(parser.job, "output", value))
_declare("--toolkit=", lambda parser, value: setattr(parser.job, "toolkit", value))
_declare("-odir= --output-directory=", lambda parser, value: setattr(parser.job, "output_folder", value))
_declare("-ccbin= --compiler-bindir=", lambda parser, value: setattr(parser.job, "host_compiler", value), "cuda")
_declare("-fmad= --fmad=", lambda parser, value: setattr(parser.job, "contract", _truth(value)), "cuda")
_declare("-rdc= --relocatable-device-code=", lambda parser, value: setattr(parser.job, "relocatable", _truth(value)))
_declare("-optf= --options-file=", _Parser.read_file)
_declare("-Xcompiler= --compiler-options= -Xarch_host=", _Parser.read_for_host)
_declare("-I= --include-path= -iquote=", lambda parser, value: parser.job.include_dirs.extend(_paths(value)))
_declare("-isystem= --system-include= -idirafter=", lambda parser, value: parser.job.system_dirs.extend(_paths(value)))
_declare("-include= --pre-include=", lambda parser, value: parser.job.forced_includes.extend(_paths(value)))
_declare("--optimize=", lambda parser, value: parser.job.host_flags.append(f"-O{value}"))
_declare("--machine= -m=", lambda parser, value: parser.read([f"-m{value}"]))
_declare("--profile", lambda parser, _: parser.read(["-pg"]))
_declare("--debug", lambda parser, _: parser.job.host_flags.append("-g"))
_declare("-MF= --dependency-output=", lambda parser, value: setattr(parser.job.rules, "file", value))
_declare("-MT= -MQ= --dependency-target-name=", lambda parser, value: parser.job.rules.targets.append(value))
_declare("-MP --generate-dependency-targets", lambda parser, _: setattr(parser.job.rules, "phony", True))
_declare(
    "-MD -MMD --generate-dependencies-with-compile --generate-nonsystem-dependencies-with-compile",
    lambda parser, _: setattr(parser.job.rules, "wanted", True),
)


@_flag("-shared --shared")
def _shared(parser: _Parser, _: str) -> None:
    if parser.job.goal is Goal.EXECUTABLE:
        parser.job.goal = Goal.SHARED_LIBRARY


@_flag("-x= --x=")
def _language(parser: _Parser, value: str) -> None:
    if value not in _LANGUAGES:
        raise FlagError(f"-x takes {', '.join(_LANGUAGES)}, not '{value}'")
    parser.language = _LANGUAGES[value]


@_flag("-std= --std=")
def _standard(parser: _Parser, value: str) -> None:
    dialect, plus, year = value.partition("++")
    if plus:
        parser.job.std = f"{dialect}++{_STANDARDS.get(year, year)}"
    else:
        parser.job.plain_flags.append(f"-std={value}")


@_flag("-D= --define-macro=")
def _define(parser: _Parser, value: str) -> None:
    for definition in value.split(",") if _SEVERAL_MACROS.fullmatch(value) else [value]:
        name, equals, text = definition.partition("=")
        parser.job.defines[name] = text.replace("\\,", ",") if equals else "1"
        parser.job.undefines = [other for other in parser.job.undefines if other != name]


@_flag("-U= --undefine-macro=")
def _undefine(parser: _Parser, value: str) -> None:
    parser.job.defines.pop(value, None)
    parser.job.undefines.append(value)


@_flag("-Werror")
def _warnings_as_errors(parser: _Parser, word: str) -> None:
    """To nvcc it takes a value, and to the host compiler none."""
    if not parser.skip(r"reorder(,.*)?|[a-z]+-[a-z,-]+"):
        parser.job.plain_flags.append(word)


@_flag("-default-stream= --default-stream= -fgpu-default-stream=")
def _default_stream(parser: _Parser, value: str) -> None:
    if value == "per-thread":
        parser.job.defines |= {"CUDA_API_PER_THREAD_DEFAULT_STREAM": "1", "HIP_API_PER_THREAD_DEFAULT_STREAM": "1"}
    elif value not in ("legacy", "null"):
        raise FlagError(f"the default stream is legacy or per-thread, not '{value}'")


@_flag("-Xarch_device=")
def _for_the_device(parser: _Parser, value: str) -> None:
    if value.startswith(("-D", "-U", "-I", "-include")):
        raise FlagError(f"'-Xarch_device {value}' is not supported: host and device code are read with the same flags")
    if value.startswith("-ffp-contract="):
        parser.job.contract = value != "-ffp-contract=off"


@_flag("-ffast-math -Ofast -fno-fast-math")
def _fast_math(parser: _Parser, word: str) -> None:
    if not parser.for_host:
        parser.job.fast_math = word != "-fno-fast-math"
    parser.job.host_flags.append(word)


@_flag("-ffp-contract=")
def _contraction(parser: _Parser, value: str) -> None:
    if not parser.for_host:
        parser.job.contract = value != "off"
    parser.job.host_flags.append(f"-ffp-contract={value}")


@_flag("-fopenmp -fopenmp=libomp -fopenmp=libgomp -fopenmp=libiomp5")
def _openmp(parser: _Parser, _: str) -> None:
    parser.job.host_flags.append("-fopenmp")
    parser.job.link_flags.append("-fopenmp")


@_flag("-Xlinker= --linker-options=")
def _linker(parser: _Parser, value: str) -> None:
    parser.job.link_flags += [word for item in _listed(value) for word in ("-Xlinker", item)]


@_flag("-L= --library-path=")
def _library_folders(parser: _Parser, value: str) -> None:
    parser.job.link_flags += [f"-L{folder}" for folder in _paths(value)]


@_flag("-l= --library=")
def _libraries(parser: _Parser, value: str) -> None:
    for name in value.split(","):
        if not _VENDOR_LIBRARY.fullmatch(name):
            parser.job.link_flags.append("-lgomp" if name in ("omp", "iomp5") else f"-l{name}")
