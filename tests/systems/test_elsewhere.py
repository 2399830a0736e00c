"""What crosslane does without the things that only some machines have."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import crosslane as xl
from crosslane import cli
from crosslane.runtime.cpu import instruments, library
from crosslane.systems import host

PACKAGE = Path(xl.__file__).parent
NOT_EVERYWHERE = re.compile(
    r"(fcntl|resource|pwd|grp|termios|tty|pty|posix|winreg|msvcrt)(\..*)?"
    r"|os\.(fork|register_at_fork|sched_.*|get.?[ug]id|sysconf|pread|pwrite|memfd_create|killpg|setsid|uname|O_PATH"
    r"|O_CLOEXEC|O_NOFOLLOW|O_NONBLOCK|posix_.*|getloadavg|f?statvfs|readv|writev|nice|execve|RTLD_.*)"
    r"|mmap\.(MADV|MAP|PROT)_.*|socket\.AF_UNIX|select\.(e?poll|POLL.*)|signal\.SIG(?!INT|TERM|_).*|sys\.platform"
    r"|/(proc|sys|dev)/.*"
)
# These serve whole programs or ROCm, and are reached only on Linux.
LINUX_ONLY = (
    *(
        "cli/cell_programs.py",
        "cli/run.py",
        "cli/serve.py",
        "compilers/programs/",
        "compilers/toolkit/",
        "runtime/hip/",
    ),
    *(
        "runtime/observing/listening.py",
        "runtime/observing/programs.py",
        "runtime/serving/",
        "runtime/vulkan/programs/",
    ),
    "toolchain/system.py",
)


def names_in(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Attribute(value=ast.Name("os" | "sys" | "mmap" | "socket" | "select" | "signal" as module)):
                yield f"{module}.{node.attr}"
            case ast.Constant(value=str(text)) if text.startswith("/"):
                yield text


def test_what_is_particular_to_a_system_stays_in_its_place():
    mentions = re.compile(rb"\b(os|sys|mmap|socket|select|signal|fcntl|resource|pwd|grp|termios|tty|pty)\b|\"/")
    strays = {
        f"{where}: {name}"
        for path in PACKAGE.rglob("*.py")
        if not (where := path.relative_to(PACKAGE).as_posix()).startswith(("systems/", *LINUX_ONLY))
        and mentions.search(path.read_bytes())
        for name in names_in(path)
        if NOT_EVERYWHERE.fullmatch(name)
    }
    assert not strays


def test_nothing_needs_a_python_that_was_built_for_a_recent_glibc():
    recent = re.compile(rb"os\.(memfd_create|pidfd_open|copy_file_range|eventfd|getrandom)\(")
    assert not [path for path in PACKAGE.rglob("*.py") if recent.search(path.read_bytes())]


def test_the_cpu_runtime_includes_only_standard_c():
    headers = {name for path in library.SOURCES.iterdir() for name in re.findall(r"#include <(.*)>", path.read_text())}
    standard = "float limits stdarg stdatomic stdbool stddef stdint stdio stdlib string"
    assert headers <= {f"{name}.h" for name in standard.split()}


def run_without(modules, code, folder):
    blocking = f"import sys; sys.modules.update(dict.fromkeys({modules.split()}))\n"
    done = subprocess.run([sys.executable, "-c", blocking + code], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_needs_no_module_that_windows_lacks(tmp_path):
    code = """
import crosslane as xl, crosslane.cli.commands, crosslane.cli.notebook
print(len([getattr(xl, name) for name in xl.__all__]) > 20)"""
    assert run_without("fcntl resource pwd grp termios tty pty", code, tmp_path) == "True\n"


def test_the_shader_compilers_and_spirv_tools_need_no_native_code(tmp_path):
    (tmp_path / "a.frag").write_text(
        "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(sin(1.)); }"
    )
    (tmp_path / "b.hlsl").write_text("float4 main(float4 p : SV_Position) : SV_Target { return sin(p) * (half)2; }")
    code = """
import _crosslane_launch, os
os._exit = lambda status: print(status)
for words in '''glslc -O a.frag -o a.spv; dxc -spirv -T ps_6_0 b.hlsl -Fo b.spv; spirv val a.spv;
    spirv opt b.spv -o c.spv; spirv dis c.spv -o c.txt; spirv as c.txt -o d.spv;
    spirv reflect d.spv -o d.json'''.split(";"):
    sys.argv[1:] = words.split()
    _crosslane_launch.main()"""
    assert run_without("llvmlite ziglang numpy ml_dtypes vulkan cffi ctypes subprocess", code, tmp_path) == "0\n" * 7
    assert "Fragment" in (tmp_path / "c.txt").read_text()


@pytest.mark.parametrize("words", ["run a.cu", "cc a.cu", "toolkit folder", "profile a.cu", "serve"])
def test_whole_programs_are_refused_off_linux(words, monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(host, "is_linux", False)
    monkeypatch.setattr(host, "name", "macOS")
    (tmp_path / "a.cu").write_text("int main() {}")
    assert cli.main(words.split()) == 1
    assert re.fullmatch("crosslane: error: .* needs Linux; on macOS, .*\n", capsys.readouterr().err)


def test_instruments_are_refused_off_linux(monkeypatch):
    monkeypatch.setattr(host, "is_linux", False)
    with pytest.raises(xl.Error, match=r"checking.* needs Linux"):
        instruments.instrument_code(library.SOURCES)
