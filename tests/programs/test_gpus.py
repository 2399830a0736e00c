"""Whole programs on the stand-in drivers: NVIDIA's runs their kernels, and AMD's shows what it was asked."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from crosslane.cli import main

SOURCE = Path(__file__).with_name("gpus") / "app.cu"
VENDORS = ["cuda", "hip"]


@pytest.fixture(scope="module")
def app(tmp_path_factory, reference_tool):
    """It exports our host API, whose names are those of AMD's library."""
    reference_tool("g++")
    path = tmp_path_factory.mktemp("gpus") / "app"
    assert main(["cc", str(SOURCE), "-Wl,--export-dynamic", "-o", str(path)]) == 0
    return path


def run(driver, *command, device=None, **settings):
    env = driver.environment(**settings) | ({"CROSSLANE_DEVICE": device} if device else {})
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def calls_of(driver, *names):
    return [call for call in driver.calls() if any(name in call["call"] for name in names)]


@pytest.mark.parametrize("vendor", VENDORS)
def test_arguments_arrive_from_any_thread_on_the_chosen_card(app, stand_in, vendor):
    driver = stand_in(vendor)
    cards = {"cuda_cards": "sm_90,sm_75", "hip_cards": "gfx90a,gfx1100"}
    address, value = run(driver, app, "arguments", device=f"{vendor}:1", **cards).stdout.split()
    assert int(value) == (3 - 2 * 20 + 5 if vendor == "cuda" else 3)
    (launch,) = calls_of(driver, "LaunchKernel")
    scale, target, *hidden = map(bytes.fromhex, launch["parameters"])
    assert (launch["card"], launch["grid"], launch["block"], scale) == (1, [1, 1, 1], [3, 1, 1], b"\xfe\xff")
    assert struct.unpack("cP", target) == (b"x", int(address, 16))
    (pinned,) = calls_of(driver, "HostRegister")
    assert len(hidden) == 2 and struct.pack("P", pinned["arguments"][0]) in hidden
    *_, queued, ran, copied = calls_of(driver, "LaunchKernel", "MemcpyAsync", "ran")  # each is logged as it ends
    assert (queued, ran["call"], copied["arguments"][1]) == (launch, "ran", int(address, 16))


@pytest.mark.parametrize("moves", ["", "1"])
def test_kernels_reach_managed_variables_and_registered_memory(app, stand_in, moves):
    done = run(stand_in("cuda"), app, "host_memory", moves_registered=moves)
    assert done.stdout == "cudaSuccess cudaSuccess 25 2 1 1 1"


def test_output_comes_at_a_wait_and_at_exit_but_not_from_a_child(app, stand_in):
    assert run(stand_in("cuda"), app, "output").stdout == "queued said 1.0 said 2.0 waited said 3.0 "


def test_a_failed_assertion_names_its_line_and_spares_the_context(app, stand_in):
    done = run(driver := stand_in("cuda"), app, "assertion")
    line = SOURCE.read_text().splitlines().index("    assert(number > 0);") + 1
    assert done.stdout == "cudaErrorAssert cudaSuccess said 4.0 cudaSuccess "
    assert f"app.cu:{line}" in done.stderr and "number > 0" in done.stderr and "kernel 'say'" in done.stderr
    assert not calls_of(driver, "Reset")


def test_a_reset_recovers_from_a_fault(app, stand_in):
    done = run(stand_in("cuda"), app, "fault")
    assert done.stdout == "cudaErrorIllegalAddress cudaSuccess cudaSuccess 21"
    assert done.stderr.count("crosslane: error: a kernel failed on cuda") == 1


@pytest.mark.parametrize(
    ("vendor", "card", "blocks", "entry"),
    [
        ("cuda", "sm_90", 12, "cuLaunchCooperativeKernel"),
        ("hip", "gfx90a", 4, "hipModuleLaunchCooperativeKernel"),
        ("hip", "gfx1100", 4, "hipModuleLaunchKernel"),  # which has no cooperative launches
    ],
)
def test_occupancy_gives_the_largest_cooperative_grid(app, stand_in, vendor, card, blocks, entry):
    done = run(driver := stand_in(vendor), app, "cooperation", **{f"{vendor}_cards": card})
    assert done.stdout == f"cudaErrorCooperativeLaunchTooLarge cudaSuccess {blocks if vendor == 'cuda' else 0} 16"
    (launch,) = (call for call in calls_of(driver, "Launch") if not call["result"])
    assert (launch["call"], launch["grid"], launch["shared"]) == (entry, [blocks, 1, 1], 60 << 10)
    advice, prefetch = calls_of(driver, "Advise", "Prefetch")
    assert (advice["arguments"][1:], prefetch["arguments"][1:3]) == ([8, 1, 0], [8, 2**32 - 1])


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_host_function_never_reaches_the_library(app, stand_in, vendor):
    assert run(driver := stand_in(vendor), app, "callback").stdout == "cudaErrorNotPermitted cudaSuccess "
    assert not calls_of(driver, "MemAlloc", "Malloc")
    assert calls_of(driver, "StreamCreate")[0]["arguments"] == [1, 2**32 - 1]  # not blocking, and urgent


def test_the_time_between_events_leaves_out_loading(app, stand_in):
    driver = stand_in("cuda")
    assert run(driver, app, "timing").stdout == "cudaSuccess "
    log = calls_of(driver, "EventRecord", "ModuleLoad")
    at = [call["call"] for call in log].index("cuModuleLoadDataEx")
    around = [log[at - 1]["arguments"][0], log[at + 1]["arguments"][0]]
    assert around in [call["arguments"] for call in calls_of(driver, "ElapsedTime")][1:]


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_late_destructor_leaves_the_library_alone(app, stand_in, vendor):
    assert run(driver := stand_in(vendor), app, "late").stdout == "cudaSuccess "
    assert calls_of(driver, "MemAlloc", "Malloc") and not calls_of(driver, "Free")


def test_code_that_the_driver_refuses_is_explained(app, stand_in):
    done = run(stand_in("cuda"), app, "timing", fail="cuModuleLoadDataEx:218")
    assert "crosslane: error: the device cannot load kernel 'store'" in done.stderr


def test_a_card_that_cannot_be_opened_is_no_device(app, stand_in):
    done = run(stand_in("cuda"), app, "name", fail="cuDevicePrimaryCtxRetain:2")
    assert done.stdout.startswith("cudaErrorNoDevice") and "crosslane: error: cannot use cuda" in done.stderr


@pytest.mark.parametrize(("vendor", "expected"), [("cuda", "sm_90 32 4 232448"), ("hip", "gfx90a 32 4 65536")])
def test_run_forks_before_the_driver_starts_and_only_the_program_has_a_context(stand_in, vendor, expected):
    command = (sys.executable, "-m", "crosslane", "run", SOURCE, "-O0", "--device", vendor, "--", "name")
    done = run(driver := stand_in(vendor), *command, device="cpu", hip_cards="gfx90a")
    assert done.stdout == f"cudaSuccess Stand-in {expected}"
    assert not [call for call in driver.calls() if "forked" in call.get("why", "")]
    assert len(calls_of(driver, "CtxRetain")) == (vendor == "cuda")


def test_a_program_that_links_the_toolkits_library_finds_the_vendors(stand_in, tmp_path, reference_tool):
    driver, lib = stand_in("hip"), tmp_path / "toolkit" / "lib"
    assert main(["toolkit", str(lib.parent)]) == 0
    (tmp_path / "app.c").write_text("""
        #include <hip/hip_runtime_api.h>
        int main() { void *memory; return hipMalloc(&memory, 12345); }
    """)
    flags = [f"-I{lib.parent}/include", f"-L{lib}", "-lamdhip64", f"-Wl,--disable-new-dtags,-rpath,{lib}"]
    subprocess.run([reference_tool("gcc"), tmp_path / "app.c", *flags, "-o", tmp_path / "app"], check=True)
    run(driver, "env", f"ROCM_PATH={lib.parent}", tmp_path / "app")
    assert [call["arguments"] for call in calls_of(driver, "hipMalloc")] == [[12345]]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the samples are x86-64 code")
def test_objects_of_version_1_run(project, stand_in):
    objects = (str(SOURCE.parents[1] / "version_1" / name) for name in ("whole.o", "relocatable.o"))
    project.write({"new.cu": "__device__ int defined_later(int x) { return 7 * x; }"})
    project.cc("new.cu", "-rdc=true", *objects)
    assert run(stand_in("cuda"), "./a.out", moves_registered=1).stdout == "79 140 32 42"


def test_static_shared_memory_may_be_as_large_as_on_amd(stand_in, tmp_path):
    (tmp_path / "large.hip").write_text(r"""
        #include <cstdio>
        __global__ void k(double *out) {
            __shared__ char letters[3];
            __shared__ double table[8000];
            extern __shared__ int extra[];
            unsigned t = threadIdx.x, size;
            asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
            letters[t] = 10 * t, table[t] = 100, table[7999 - t] = 0.5 * t, extra[t] = 1000 * t;
            __syncthreads();
            if (t == 0) *out = letters[2] + table[2] + table[7998] + extra[1] + size;
        }
        int main() {
            double *out;
            hipMallocManaged(&out, sizeof *out);
            k<<<1, 3, 12>>>(out);
            hipError_t error = hipDeviceSynchronize();
            printf("%d %g", error, *out);
        }""")
    command = (sys.executable, "-m", "crosslane", "run", tmp_path / "large.hip")
    assert run(stand_in("cuda"), *command, device="cuda").stdout == "0 1132.5"
    launch = "import crosslane as xl, numpy as np, sys; out = np.zeros(1)"
    launch += "; xl.load(sys.argv[1])['k'][1, 3, 12](out); print(*out)"
    assert run(stand_in("cuda"), sys.executable, "-c", launch, command[-1], device="cuda").stdout == "1132.5\n"
