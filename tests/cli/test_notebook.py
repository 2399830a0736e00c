"""`%%cuda` and `%%hip`, in a real Jupyter kernel."""

import os
import sys

import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

CELLS = {
    "load": "%load_ext crosslane\nimport numpy as np\nfactor = 6",
    "cuda": r"""%%cuda -DFACTOR={factor} -arch=sm_80 -- "two words" -n
#include "beside.h"
__global__ void k() { printf("thread %d\n", threadIdx.x * FACTOR + BESIDE); }
int main(int, char **words) {
    k<<<1, 2>>>();
    cudaDeviceSynchronize();
    printf("%s|%s é\n", words[1], words[2]);
    fprintf(stderr, "aside\n");
}""",
    "hip": r"""%%hip
#include <hip/hip_runtime.h>
__global__ void k() { printf("from HIP\n"); }
int main() { hipLaunchKernelGGL(k, 1, 1, 0, 0); return hipDeviceSynchronize() + 3; }""",
    "wrong program": "%%cuda\nint main() {\n    return missing;\n}",
    "crash": "%%cuda\n__global__ void k(int *p) { *p = 1; }\nint main() { k<<<1, 1>>>(0); abort(); }",
    "kernels": r"""%%cuda -DSTEP=4
// int main() is not here
__global__ void fill(int *out) { out[threadIdx.x] = threadIdx.x * STEP; printf("filled\n"); }""",
    "launch": "out = np.zeros(2, np.int32)\nfill[1, 2](out)\nprint(out)",
    "module": "%%hip -n made\ntemplate <int N> __global__ void put(int *out) { *out = N; }",
    "instance": "made['put<9>'][1, 1](out)\nprint(out)",
    "wrong kernel": "%%cuda\n__global__ void k() {\n    missing();\n}",
    "wrong flag": "%%cuda --no-such-flag\n__global__ void k() {}",
    "wrong name": "%%cuda -n\n__global__ void k() {}",
}


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    """The notebook's. Jupyter sees none of the user's settings, and starts this Python."""
    folder = tmp_path_factory.mktemp("notebook")
    (folder / "beside.h").write_text("#define BESIDE 100")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("IPYTHONDIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
            patch.setenv(name, str(folder / name))
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield folder


@pytest.fixture(scope="module")
def shown(folder):
    """For each cell, the text of its streams and of its error."""
    notebook = new_notebook(cells=[new_code_cell(text) for text in CELLS.values()])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True, timeout=300).execute(cwd=str(folder))
    result = {name: {} for name in CELLS}
    for name, cell in zip(CELLS, notebook.cells, strict=True):
        for output in cell.outputs:
            kind = output.get("name", output.output_type)
            result[name][kind] = result[name].get(kind, "") + (output.get("text") or "\n".join(output.traceback))
    return result


def test_programs_run(shown):
    assert shown["load"] == {}
    assert shown["cuda"] == {"stdout": "thread 100\nthread 106\ntwo words|-n é\n", "stderr": "aside\n"}
    assert shown["hip"] == {"stdout": "from HIP\n", "error": "the cell ended with status 3"}
    assert shown["crash"]["error"] == "the program was ended by a signal: Aborted"
    assert "cell:2" in shown["crash"]["stderr"]


def test_kernels_become_variables(shown):
    assert shown["kernels"] == shown["module"] == {}
    assert shown["launch"] == {"stdout": "filled\nfilled\n[0 4]\n"}
    assert shown["instance"] == {"stdout": "[9 4]\n"}


def test_mistakes_are_at_the_cells_lines(shown):
    problem = "error: use of undeclared identifier 'missing'"
    assert shown["wrong program"]["stderr"] == f"cell:3:12: {problem}\n    return missing;\n           ^\n"
    assert shown["wrong kernel"] == {"error": f"cell:3:5: {problem}\n    missing();\n    ^"}
    assert shown["wrong flag"] == {"error": "the flag '--no-such-flag' is not known"}
    assert shown["wrong name"] == {"error": "-n takes the name of a Python variable, not ''"}


def test_output_streams_and_an_interrupt_stops_the_program():
    endless = r"""%%cuda
#include <signal.h>
#include <unistd.h>
int main() { signal(SIGINT, SIG_IGN); printf("%d\n", getpid()); for (;;) pause(); }"""
    manager, client = start_new_kernel(kernel_name="python3")
    printed = []

    def interrupt_at_output(message):
        if message["msg_type"] == "stream":
            printed.append(message["content"]["text"])
            manager.interrupt_kernel()

    try:
        client.execute_interactive("%load_ext crosslane", timeout=60)
        reply = client.execute_interactive(endless, output_hook=interrupt_at_output, timeout=300)
        assert reply["content"]["traceback"] == ["interrupted"]
        assert not os.path.exists(f"/proc/{int(printed[0])}")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
