"""cuBLAS's and hipBLAS's products, beside NumPy's."""

import itertools
import re
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

import ml_dtypes  # noqa: F401
import numpy as np
import pytest
from sampling import THOROUGH

import crosslane as xl
from crosslane.cli import main
from crosslane.compilers.programs import images
from crosslane.compilers.programs.products.plans import plan

SOURCE = Path(__file__).with_name("blas") / "products.cu"
PLAIN, STRIDED, ARRAYS = range(3)
TYPES = {"float32": 0, "float64": 1, "float16": 2, "int8": 3, "int32": 10, "bfloat16": 14}
COMPUTE_TYPES = {"float16": (64, 0), "float32": (68, 2), "float64": (70, 7), "int32": (72, 9)}
# The call's letter, and the types of A and B, of C, and of the scalars.
CALLS = {
    "S": ("S", "float32", "float32", "float32"),
    "D": ("D", "float64", "float64", "float64"),
    "H": ("H", "float16", "float16", "float16"),
    **{f"{one} Ex": ("E", one, one, one) for one in ("float16", "float32", "float64")},
    **{f"{one} to float32": ("E", one, "float32", "float32") for one in ("float16", "bfloat16", "int8")},
    **{f"{one} by float32": ("E", one, one, "float32") for one in ("float16", "bfloat16")},
    "int8": ("E", "int8", "int32", "int32"),
}


class Case(NamedTuple):
    call: str
    form: int
    operations: str
    sizes: tuple[int, int, int]
    scalars: tuple[int, int] = (2, -3)
    is_on_device: bool = False
    count: int = 3


class Matrices:
    """With NaNs around them. They start at an odd element, and the last may come first, or all be one."""

    def __init__(self, random, dtype, rows, columns, count, order, is_read):
        self.leading = max(rows, 1) + random.choice((0, 0, 3))
        span = self.leading * max(columns - 1, 0) + rows
        self.stride = order * (span + random.choice((0, 5)))
        self.first = 1 - min(self.stride, 0) * (count - 1)
        self.memory = np.full(2 + abs(self.stride) * (count - 1) + span, 99 if "int" in dtype else np.nan, dtype)
        batch, row, column = np.ogrid[:count, :rows, :columns]
        self.places = self.first + batch * self.stride + column * self.leading + row
        if is_read:
            self.memory[self.places] = random.integers(-4, 5, self.places.shape)

    def values(self):
        return self.memory[self.places].astype(np.float64)


def request_and_result(case, vendor, random):
    """The elements are small integers, so the product is exact in any order."""
    letter, *dtypes = CALLS[case.call]
    (m, n, k), (alpha, beta), count = case.sizes, case.scalars, 1 if case.form == PLAIN else case.count
    operations = ["NTC".index(one) for one in case.operations]
    a, b = (
        Matrices(random, dtypes[0], *shape[:: -1 if operation else 1], count, random.choice((1, 1, 0, -1)), alpha)
        for shape, operation in zip(((m, k), (k, n)), operations, strict=True)
    )
    c = Matrices(random, dtypes[1], m, n, count, random.choice((1, -1)), beta)
    is_hip = vendor == "hip"
    numbers = [ord(letter), case.form, case.is_on_device, *(one + 111 * is_hip for one in operations), m, n, k, count]
    numbers += [TYPES[dtypes[0]], TYPES[dtypes[1]], COMPUTE_TYPES[dtypes[2]][is_hip]]
    numbers += np.array([(x.leading, x.stride, x.first, x.memory.itemsize, x.memory.nbytes) for x in (a, b, c)]).T.flat
    scalars = (np.array(one, dtypes[2]).tobytes().ljust(8) for one in case.scalars)
    request = b"".join([np.array(numbers, np.int64).tobytes(), *scalars, *(x.memory.tobytes() for x in (a, b, c))])
    left, right = (x.values().swapaxes(1, 2) if by else x.values() for x, by in zip((a, b), operations, strict=True))
    c.memory[c.places] = (alpha * (left @ right) if alpha else 0) + (beta * c.values() if beta else 0)
    return request, c.memory


def assert_products(program, vendor, cases, env=None):
    random = np.random.default_rng(1)
    requests, results = zip(*(request_and_result(case, vendor, random) for case in cases), strict=True)
    done = subprocess.run([program], input=b"".join(requests), capture_output=True, env=env, timeout=1200)
    assert (done.returncode, done.stderr) == (0, b"")
    at = 0
    for case, expected in zip(cases, results, strict=True):
        assert done.stdout[at] == 0, case
        found = np.frombuffer(done.stdout, expected.dtype, len(expected), at + 1)
        np.testing.assert_array_equal(found.astype(np.float64), expected.astype(np.float64), str(case))
        at += 1 + expected.nbytes


@pytest.fixture(scope="module")
def built(tmp_path_factory, reference_tool):
    reference_tool("g++")
    folder = tmp_path_factory.mktemp("blas")

    def build(vendor):
        if not (program := folder / vendor).exists():
            text = SOURCE.read_text()
            spellings = {"cublas_v2": "hipblas/hipblas", "cuda_r": "hip/hip_r", "cuda|cu(?=blas)": "hip"}
            for old, new in (spellings | {"CUDA|CU(?=BLAS)": "HIP"}).items() if vendor == "hip" else ():
                text = re.sub(old, new, text)
            (source := program.with_suffix(".hip" if vendor == "hip" else ".cu")).write_text(text)
            assert main(["cc", str(source), "-lhipblas" if vendor == "hip" else "-lcublas", "-o", str(program)]) == 0
        return program

    return build


SIZES = [(2, 2, 1), (16, 6, 8), (17, 7, 3), (70, 33, 41), (5, 130, 2)]
SAMPLE = [
    *(Case("S", form, "NN", sizes) for form in (PLAIN, STRIDED) for sizes in SIZES),
    Case("S", STRIDED, "NN", (3, 2, 2), count=70_000),
    *(Case("D", ARRAYS, "TN", (19, 9, 5), scalars, is_on_device=True) for scalars in ((2, 3), (0, 3), (2, 0), (0, 0))),
    Case("H", STRIDED, "NT", (33, 8, 20), (1, 0)),
    Case("int8", PLAIN, "CT", (20, 1, 70)),
    Case("bfloat16 by float32", ARRAYS, "NN", (9, 4, 7), (0, 2)),
    Case("bfloat16 by float32", ARRAYS, "NN", (9, 4, 0), (1, 2)),
]


def every_kind():
    """Each call in each form, and the rest of what makes a kind in turn."""
    operations, scalars = itertools.cycle(("NN", "TN", "NT", "TT", "CN")), itertools.cycle(((2, -3), (1, 0), (-1, 1)))
    for n, (call, form) in enumerate(itertools.product(CALLS, range(3))):
        rest = {"operations": next(operations), "scalars": next(scalars), "is_on_device": n % 4 == 0}
        yield from (Case(call, form, sizes=sizes, **rest) for sizes in SIZES)
    for pair, sizes in itertools.product(("NN", "TN", "NT", "TT"), ((1, 37, 50), (37, 1, 50), (1, 1, 9000))):
        yield Case("S", STRIDED, pair, sizes)
    yield from (Case("S", PLAIN, "NN", (4, 4, 0), (1, 0), is_on_device) for is_on_device in (False, True))


@pytest.mark.parametrize("vendor", ["cuda", "hip"])
def test_products(built, vendor):
    assert_products(built(vendor), vendor, SAMPLE + [*every_kind()] * THOROUGH)


def test_products_on_vulkan(built, lavapipe):
    cases = [*SAMPLE[:10], *SAMPLE[11:], *every_kind()] if THOROUGH else SAMPLE[11:15]
    assert_products(built("cuda"), "cuda", cases, lavapipe.environment())


def test_products_on_the_stand_in_for_a_card(built, stand_in):
    cases = [*SAMPLE[:10], *SAMPLE[11:]] if THOROUGH else SAMPLE[7:8]
    assert_products(built("cuda"), "cuda", cases, stand_in("cuda").environment())


@pytest.mark.parametrize("vendor", ["cuda", "hip"])
def test_settings_copies_errors_and_graphs(built, vendor):
    done = subprocess.run([built(vendor), "checks"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "")
    assert f"{vendor.removesuffix('da')}blasSgemm: ldb is 2, and must be at least 3\n" in done.stderr
    assert "blasSgemm: the product was not queued: " in done.stderr


def test_a_program_that_does_not_call_it_does_not_hold_it(built, project):
    project.output_of("#include <cublas_v2.h>\nint main() { return cudaFree(0); }", "-lcublas")
    assert b"a matrix is null" in built("cuda").read_bytes()
    assert b"a matrix is null" not in Path("a.out").read_bytes()


def test_built_programs_keep_their_request_and_their_answer():
    """These bytes and offsets are in executables, and are never changed. It is an SGEMM of 70 by 33 by 41."""
    request = bytes.fromhex("00000000" * 4 + "46000000 21000000 29000000 46000000 29000000 46000000")
    answer = plan(request, xl.device("cpu"))
    workspace_bytes, most_at_once, count = struct.unpack_from("<QII", answer)
    assert workspace_bytes % 256 == 0 and 1 <= most_at_once <= 65535 and 1 <= count <= 6
    kernels = {kernel.symbol: kernel for kernel in images.read(answer, 16 + 6 * 180).interface.kernels}
    for at in range(16, 16 + 180 * count, 180):
        symbol, *geometry = struct.unpack_from("<32s5I", answer, at)
        sizes = [parameter.layout.size for parameter in kernels[symbol.rstrip(b"\0").decode()].parameters]
        assert all(geometry) and sizes == [8] * 8 + [4] * (len(sizes) - 8) and len(sizes) <= 42
