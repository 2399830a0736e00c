"""`crosslane run`."""

import signal
import subprocess
import sys

from crosslane.compilers.programs import flags, objects, running

ECHO = r"""
    #include <csignal>
    __global__ void add(int a, int b) { printf("%d\n", a + b); }
    __global__ void spin(volatile int *flag) { while (!*flag) {} }
    int main(int count, char **words) {
        int given, *flag;
        if (count == 1) {
            cudaMallocManaged(&flag, 4), *flag = 1;
            spin<<<4, 1>>>(flag), cudaDeviceSynchronize(), *flag = 0;
            printf("%d\n", signal(SIGPIPE, SIG_DFL) == SIG_DFL), fflush(stdout);
            spin<<<4, 1>>>(flag), cudaDeviceSynchronize();
        }
        scanf("%d", &given);
        add<<<1, 1>>>(given, OFFSET);
        fprintf(stderr, "%s|%s|%s", words[0], words[1], words[2]);
        return 7;
    }
"""


def test_arguments_streams_status_and_signals_are_the_programs(project):
    project.write({"my app.cu": b"\xef\xbb\xbf// caf\xe9\r\n" + ECHO.replace("\n", "\r\n").encode()})
    command = (sys.executable, "-m", "crosslane", "run", "my app.cu", "-DOFFSET=2", "--device", "cpu")
    done = project.attempt(*command, "--", "--device", "a b", input="40")
    assert (done.returncode, done.stdout, done.stderr) == (7, "42\n", "./my app|--device|a b")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as endless:
        assert endless.stdout.readline() == b"1\n"
        endless.send_signal(signal.SIGTERM)
        assert endless.wait(60) == -signal.SIGTERM


def test_only_what_changed_is_built_again(project, monkeypatch):
    compiled = []
    compile_source = objects.compile_source
    monkeypatch.setattr(objects, "compile_source", lambda *given: compiled.append(given[0]) or compile_source(*given))

    def output():
        compiled.clear()
        project.write({"program": running.executable(flags.parse(["main.cu", "more.cu", "plain.cpp", "-Ia", "-Ib"]))})
        (project.folder / "program").chmod(0o700)
        return project.run("./program")

    project.write(
        {
            "main.cu": """
                __device__ int more();
                int plain();
                __global__ void k(int x) { printf("%d %d", more(), x); }
                int main() { k<<<1, 1>>>(plain()); }
            """,
            "more.cu": "#include <more.h>\n__device__ int more() { return MORE; }",
            "plain.cpp": '#include "plain $#.h"\nint plain() { return PLAIN; }',
            "b/more.h": "#define MORE 1",
            "plain $#.h": "#define PLAIN 2",
        }
    )
    assert output() == "1 2"
    assert (output(), compiled) == ("1 2", [])
    project.write({"a/more.h": "#define MORE 3"})
    assert (output(), compiled) == ("3 2", ["more.cu"])
    project.write({"plain $#.h": "#define PLAIN 4"})
    assert (output(), compiled) == ("3 4", ["plain.cpp"])


def test_a_header_is_watched_however_it_was_found(project, monkeypatch):
    monkeypatch.setenv("CPATH", "from variable")
    headers = {"nested.h": "FORCED", "from variable/v.h": "VARIABLE", "system/s.h": "SYSTEM"}
    project.write(
        {
            "forced.h": '#include "nested.h"',
            "main.cu": '#include <v.h>\nint plain(); int main() { printf("%d%d%d", FORCED, VARIABLE, plain()); }',
            "plain.cpp": "#include <s.h>\nint plain() { return SYSTEM; }",
            **{header: f"#define {macro} 0" for header, macro in headers.items()},
        }
    )
    job = flags.parse(["main.cu", "plain.cpp", "-include", "forced.h", "-isystem", "system"])
    running.executable(job)
    for (header, macro), expected in zip(headers.items(), ("100", "110", "111"), strict=True):
        project.write({header: f"#define {macro} 1"})
        project.write({"program": running.executable(job)})
        (project.folder / "program").chmod(0o700)
        assert project.run("./program") == expected


def test_refusals(project):
    project.write({"a.cu": "int main() {}"})
    for words, status, message in [
        ((), 2, "takes a program's files"),
        (("a.cu", "-c"), 2, "names an output"),
        (("a.cu", "100"), 1, "arguments follow --"),
        (("a.cu", "--device"), 2, "expected one argument"),
        (("a.cu", "--device", "tpu"), 1, "no device 'tpu'"),
    ]:
        done = project.attempt("crosslane", "run", *words)
        assert done.returncode == status and message in done.stderr, words
