"""Inline PTX passes through to NVIDIA's assembler, and is refused at its line where it cannot run."""

import re
import subprocess

import pytest
from frontends.llvm.support import assert_refused

import crosslane as xl
from crosslane.abi.executable import LaunchShape
from crosslane.frontends.cpp import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.targets import amdgpu, ptx
from crosslane.targets.ptx.instruction_set import first_capability

TENSOR_CORES = r"""
template <int N> __device__ void wait() { asm volatile("cp.async.wait_group %0;" :: "n"(N)); }
__device__ int twice(int x) {
    asm(".reg .u32 t;");
    asm("add.u32 t, %0, %0; // café, $5" :: "r"(x));
    asm volatile("mov.u32 %0, t;" : "=r"(x));
    return x;
}
extern "C" __global__ void k(unsigned *p, float *f, const uint4 *g, char *c) {
    __shared__ uint4 tile[64];
    unsigned at = __cvta_generic_to_shared(tile + threadIdx.x), r[2];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" :: "r"(at), "l"(g + threadIdx.x));  // HERE
    wait<1>();
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(r[0]), "=r"(r[1]) : "r"(at));
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%4}, {%0,%1,%2,%3};"
        : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(r[0]), "r"(r[1]));
    p[0] = twice(twice(p[0]));
    asm("{ .reg .pred q; again%=: sub.u32 %0, %0, 1; setp.gt.u32 q, %0, 5; @q bra again%=; }" : "+r"(p[1]));
    asm("mov.u32 %0, %%smid;" : "=r"(p[2]));
    asm("shfl.down.b32 %0, %0, 1, 31;" : "+r"(p[3]));
    asm("lop3.b32 %0, %1, %2, 7, 0x96;" : "=r"(c[0]) : "r"(f[4]), "r"(c[1]));
}"""

# With `r` for 32 bits, `h` for 16, `l` for 64 and `f` for a float.
INSTRUCTIONS = [
    "tanh.approx.f32 f, f",
    "add.f16x2 r, r, r",
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, r}, {r, r}, {r}, {r, r}",
    "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r, r}, {r, r, r, r}, {r, r}, {r, r}",
    "min.f16 h, h, h",
    "max.NaN.f32 f, f, f",
    "fma.rn.bf16 h, h, h, h",
    "cvt.rn.bf16.f32 h, f",
    "cvt.rn.f16x2.f32 r, f, f",
    "cvt.rna.tf32.f32 r, f",
    "redux.sync.add.s32 r, r, r",
    "cp.async.commit_group",
    "ld.global.L2::128B.b32 r, [l]",
    "ld.global.L2::256B.b32 r, [l]",
    "min.xorsign.abs.f32 f, f, f",
    "cvt.rn.satfinite.e4m3x2.f32 h, f, f",
    "add.bf16x2 r, r, r",
    "cvt.rn.bf16.s32 h, r",
    "max.s16x2 r, r, r",
    "red.global.add.v2.f32 [l], {f, f}",
    "fence.acq_rel.cluster",
    "cp.async.bulk.commit_group",
    "stmatrix.sync.aligned.m8n8.x1.shared.b16 [r], {r}",
    "add.f32x2 l, l, l",
]


def module_of(source):
    return translate_cuda(Source(source, "test.cu"), Options()).module


def in_kernel(statement):
    return f'extern "C" __global__ void k(int *p, long *wide) {{\n{statement}  // HERE\n}}'


def compiled(source, machine):
    return ptx.compile_kernel(module_of(source), "k", LaunchShape((32, 1, 1)), machine).code.decode()


@pytest.fixture
def ptxas(reference_tool, tmp_path):
    def complaints(text, architecture):
        (tmp_path / "k.ptx").write_text(text)
        command = [reference_tool("ptxas"), f"-arch={architecture}", "-O0", "k.ptx"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.stderr * bool(done.returncode)

    return complaints


def test_the_text_reaches_ptxas(ptxas):
    text = compiled(TENSOR_CORES, "sm_80")
    assert not ptxas(text, "sm_80")
    assert all(
        part in text for part in ("wait_group 1;", "ldmatrix.sync", "mma.sync", "%smid", "lop3.b32", "shfl.sync")
    )
    assert (text.count(".reg .u32 t;"), text.count("add.u32 t,")) == (1, 2)


def test_other_devices_refuse_what_has_no_translation():
    message = "'cp.async.cg.shared.global' is not supported"
    assert_refused(lambda text: xl.compile(text, device="cpu", name="test.cu"), TENSOR_CORES, message)
    assert_refused(lambda text: amdgpu.compile_module(module_of(text), ["k"], None), TENSOR_CORES, message)
    assert_refused(lambda text: compiled(text, "sm_75"), TENSOR_CORES, "needs sm_80, and this is for sm_75")
    assert_refused(lambda text: compiled(text, "sm_75"), TENSOR_CORES, "__CUDA_ARCH__, define it as 750")


def test_an_older_card_gets_the_translation(ptxas):
    source = in_kernel('asm("fma.rn.bf16x2 %0, %0, %0, %0;" : "+r"(*p));')
    assert "fma.rn.bf16x2" in compiled(source, "sm_80")
    assert not ptxas(compiled(source, "sm_75"), "sm_75")


def test_a_known_card_gets_its_own_instructions(ptxas):
    source = in_kernel('asm volatile("wgmma.fence.sync.aligned;");')
    assert not ptxas(compiled(source, "sm_90+ptx84"), "sm_90a")
    assert_refused(lambda text: compiled(text, "sm_90"), source, "needs an architecture such as sm_90a")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('asm("v_mov_b32 %0, 0" : "=r"(*p));', "'v_mov_b32' is not a PTX instruction"),
        ('asm volatile("cp.async.wait_group %0;" :: "n"(*p));', "is not an integer constant"),
        ('asm("not.b32 %0, %0;" : "+r"(*wide));', "64 bits does not fit the constraint 'r'"),
    ],
)
def test_what_llvm_would_abort_on_is_refused(statement, message):
    assert_refused(lambda text: compiled(text, "sm_80"), in_kernel(statement), message)


@pytest.mark.parametrize("capability", [75, 80, 86, 89, 90, 100])
def test_ptxas_agrees_on_which_architecture_has_what(ptxas, capability):
    head = f".version 8.8\n.target sm_{capability}\n.address_size 64\n"
    head += ".entry k() { .reg .b16 h; .reg .b32 r; .reg .b64 l; .reg .f32 f;\n"
    report = ptxas(head + "".join(f"{line};\n" for line in INSTRUCTIONS) + "}", f"sm_{capability}")
    refused = {INSTRUCTIONS[int(line) - 5] for line in re.findall(r"line (\d+); error", report)}
    assert refused == {line for line in INSTRUCTIONS if first_capability(line.split()[0]) > capability}
