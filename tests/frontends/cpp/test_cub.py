"""CUB's block and warp collectives, against NumPy."""

import numpy as np
import pytest

import crosslane as xl
from crosslane.errors import CompileError
from crosslane.frontends.cpp.prelude import HEADERS

# Joins runs of digits, so the order of operands shows. Its size is no multiple of 4 and it has no default constructor.
DIGITS = """
#include <cub/cub.cuh>
struct Digits {
    unsigned char value, scale;
    __device__ explicit Digits(int digit) : value(digit), scale(3) {}
    __device__ int code() const { return scale * 256 + value; }
};
struct Join {
    __device__ Digits operator()(Digits a, const Digits &b) const {
        a.value = a.value * b.scale + b.value, a.scale *= b.scale;
        return a;
    }
};
"""


def joined(digits):
    """The code of each prefix."""
    codes, value = [], 0
    for count, digit in enumerate(digits, 1):
        value = (value * 3 + int(digit)) % 256
        codes.append(pow(3, count, 256) * 256 + value)
    return np.array(codes)


def run(body, x, block, rows, head=DIGITS, **options):
    """One block runs `body`, where `put(v)` gives the next row's element for thread `i`."""
    threads = int(np.prod(block))
    source = f"""{head}
    __global__ void k(double *out, const int *x) {{
        int i = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, row = 0;
        auto put = [&](double value) {{ out[row++ * {threads} + i] = value; }};
        {body}
    }}"""
    out = np.zeros((rows, threads))
    xl.compile(source, device="cpu", **options)["k"][1, block](out, x)
    return out


def same(got, expected):
    for row, (one, want) in enumerate(zip(got, expected, strict=True)):
        np.testing.assert_array_equal(one, want, err_msg=f"row {row}")


@pytest.fixture
def x(rng):
    return rng.integers(1, 100, 4096, dtype=np.int32)


@pytest.mark.parametrize("n", [1, 20, 1024])
def test_block_sizes(x, n):
    body = f"""
        int sum, all;
        put(cub::BlockReduce<int, {n}>().Sum(x[i]));
        cub::BlockScan<int, {n}>().InclusiveSum(x[i], sum, all); put(sum); put(all);
    """
    out = run(body, x, n, 3)
    same([out[0, 0], *out[1:]], [x[:n].sum(), x[:n].cumsum(), x[:n].sum()])


@pytest.mark.parametrize(("size", "threads"), [(32, 64), (7, 7), (1, 32)])
def test_warp_sizes(x, size, threads):
    body = f"""
        long long sum, all;
        put(cub::WarpReduce<int, {size}>().Sum(x[i]));
        cub::WarpScan<long long, {size}>().ExclusiveSum((long long)x[i] << 30, sum, all); put(sum); put(all);
    """
    out, warps = run(body, x, threads, 3).reshape(3, -1, size), x[:threads].reshape(-1, size)
    totals = warps.sum(1)
    same([out[0, :, 0], out[1], out[2, :, -1]], [totals, (warps.cumsum(1) - warps) << 30, totals << 30])


@pytest.mark.parametrize("n", [64, 8])
def test_each_row_of_a_block_may_have_its_own_collective(x, n):
    body = f"""
        __shared__ cub::BlockReduce<int, {n}>::TempStorage sums[3];
        __shared__ cub::BlockScan<int, {n}>::TempStorage scans[3];
        int item[1], sum;
        cub::BlockLoad<int, {n}, 1>().Load(x + {n} * threadIdx.y, item);
        put(cub::BlockReduce<int, {n}>(sums[threadIdx.y]).Sum(item));
        cub::BlockScan<int, {n}>(scans[threadIdx.y]).InclusiveSum(item[0], sum); put(sum);
    """
    out, rows = run(body, x, (n, 3), 2).reshape(2, 3, n), x[: 3 * n].reshape(3, n)
    same([out[0, :, 0], out[1]], [rows.sum(1), rows.cumsum(1)])


def test_block_reduce(x):
    block, n, valid, shape = (5, 7, 2), 70, 36, "5, cub::BLOCK_REDUCE_RAKING, 7, 2"
    body = f"""
        typedef cub::BlockReduce<float, {shape}> Floats;
        __shared__ Floats::TempStorage storage;
        float floats[2] = {{float(x[2 * i]), float(x[2 * i + 1])}};
        put(Floats(storage).Sum(x[i], {valid}));
        put(Floats(storage).Sum(floats));
        cub::BlockReduce<Digits, {shape}> ordered;
        Digits digits[2] = {{Digits(x[2 * i]), Digits(x[2 * i + 1])}};
        put(ordered.Reduce(digits, Join()).code());
        cub::BlockReduce<cub::KeyValuePair<int, int>, {shape}> pairs;
        put(pairs.Reduce({{i, x[i] / 10}}, cub::ArgMax()).key);
    """
    expected = [x[:valid].sum(), x[: 2 * n].sum(), joined(x[: 2 * n])[-1], (x[:n] // 10).argmax()]
    same(run(body, x, block, 4)[:, 0], expected)


def test_functors(x):
    body = """
        cub::KeyValuePair<int, float> a(i, x[i] % 3), b(16, 1);
        put(cub::ArgMin()(a, b).key); put(cub::ArgMax()(b, a).key);
        put(cub::Min()(x[i], 40.5)); put(cub::Max()(x[i], 40.5)); put(cub::Equality()(a.value, 1));
    """
    i, value = np.arange(32), x[:32] % 3
    keys = [np.where(wins | (value == 1) & (i < 16), i, 16) for wins in (value < 1, value > 1)]
    same(run(body, x, 32, 5), [*keys, np.minimum(x[:32], 40.5), np.maximum(x[:32], 40.5), value == 1])


def test_block_reduce_in_a_smaller_block_than_it_was_made_for(x):
    body = "put(cub::BlockReduce<int, 1024>().Reduce(-x[i], cub::Max(), blockDim.x));"
    assert run(body, x, 70, 1)[0, 0] == -x[:70].min()


def test_block_scan_keeps_the_order(x):
    block, n = (5, 7, 2), 70
    body = """
        cub::BlockScan<Digits, 5, cub::BLOCK_SCAN_WARP_SCANS, 7, 2> scan;
        Digits own(x[i]), first(7), to(0), all(0), items[2] = {Digits(x[2 * i]), Digits(x[2 * i + 1])};
        Join join;
        auto callback = [](Digits all) { return Digits(all.value + threadIdx.x); };
        scan.InclusiveScan(own, to, join, all); put(to.code()); put(all.code());
        scan.ExclusiveScan(own, to, first, join, all); put(to.code()); put(all.code());
        scan.InclusiveScan(own, to, join, callback); put(to.code());
        scan.ExclusiveScan(items, items, first, join); put(items[0].code()); put(items[1].code());
    """
    plain, seeded, pairs = joined(x[:n]), joined([7, *x[:n]]), joined([7, *x[: 2 * n - 1]])
    expected = [
        plain,
        plain[-1],
        seeded[:-1],
        plain[-1],
        joined([plain[-1] % 256, *x[:n]])[1:],
        pairs[::2],
        pairs[1::2],
    ]
    same(run(body, x, block, 7), expected)


def test_block_scan_overloads(x):
    body = """
        cub::BlockScan<float, 4> scan;
        float own = x[i], to, all, items[2] = {float(x[2 * i]), float(x[2 * i + 1])}, results[2];
        cub::Max most;
        auto callback = [](float all) { return -all; };
        scan.InclusiveSum(own, to); put(to);
        scan.InclusiveSum(own, to, all); put(to + all);
        scan.InclusiveSum(own, to, callback); put(to);
        scan.ExclusiveSum(own, to); put(to);
        scan.ExclusiveSum(own, to, all); put(to + all);
        scan.ExclusiveSum(own, to, callback); put(to);
        scan.ExclusiveScan(own, to, 50, most); put(to);
        scan.InclusiveScan(own, to, cub::Max()); put(to);
        scan.InclusiveSum(items, results, all); put(results[0] + all);
        scan.InclusiveScan(items, results, 5, cub::Sum()); put(results[1]);
        scan.InclusiveScan(items, results, 5.f, cub::Sum(), all); put(results[1] + all);
    """
    through, total, pairs = x[:4].cumsum(), x[:4].sum(), x[:8].cumsum()
    sums = [scan + extra for scan in (through, through - x[:4]) for extra in (0, total, -total)]
    maxima = [np.maximum.accumulate([50, *x[:3]]), np.maximum.accumulate(x[:4])]
    arrays = [pairs[::2] + pairs[-1], pairs[1::2] + 5, pairs[1::2] + 5 + pairs[-1]]
    same(run(body, x, 4, 11), sums + maxima + arrays)


def test_warp_scan(x):
    size, threads = 4, 64
    body = f"""
        typedef cub::WarpScan<Digits, {size}> Scan;
        __shared__ Scan::TempStorage storage[{threads // size}];
        Scan scan(storage[i / {size}]);
        Digits own(x[i]), first(7), to(0), other(0);
        scan.InclusiveScan(own, to, Join(), other); put(to.code()); put(other.code());
        scan.ExclusiveScan(own, to, first, Join(), other); put(to.code()); put(other.code());
        scan.Scan(own, to, other, first, Join()); put(to.code()); put(other.code());
        put(scan.Broadcast(own, {size // 2}).value);
        cub::WarpScan<int, {size}> sums;
        int sum, all;
        sums.InclusiveSum(x[i], sum); put(sum);
        sums.ExclusiveSum(x[i], sum); put(sum);
        sums.ExclusiveSum(x[i], sum, all); put(sum + all);
    """
    out = run(body, x, threads, 10)
    for start in range(0, threads, size):
        own = x[start : start + size]
        plain, seeded, before = joined(own), joined([7, *own]), own.cumsum() - own
        ordered = [plain, plain[-1], seeded[:-1], plain[-1], seeded[1:], seeded[:-1]]
        same(out[:, start : start + size], [*ordered, own[size // 2], own.cumsum(), before, before + own.sum()])


def test_warp_reduce(x):
    size, threads = 8, 64
    body = f"""
        cub::WarpReduce<Digits, {size}> ordered;
        cub::WarpReduce<int, {size}> sums;
        if (i / {size} % 2) put(sums.Sum(x[i])); else put(sums.Sum(x[i] + 1) - {size});
        put(sums.Sum(x[i], 5));
        put(ordered.Reduce(Digits(x[i]), Join()).code());
        put(ordered.HeadSegmentedReduce(Digits(x[i]), x[i] < 30, Join()).code());
        put(sums.TailSegmentedSum(x[i], x[i] < 30));
    """
    out = run(body, x, threads, 5)
    for start in range(0, threads, size):
        own = x[start : start + size]
        same(out[:3, start], [own.sum(), own[:5].sum(), joined(own)[-1]])
        flagged = np.flatnonzero(own < 30)
        for row, cuts, reduce in [(3, flagged, lambda part: joined(part)[-1]), (4, flagged + 1, np.sum)]:
            for lanes in filter(len, np.split(np.arange(size), cuts)):
                assert out[row, start + lanes[0]] == reduce(own[lanes])


@pytest.mark.parametrize(("language", "header"), [("cuda", "cub/cub.cuh"), ("hip", "hipcub/hipcub.hpp")])
def test_running_prefix_over_tiles(x, language, header):
    source = f"""
    #define T int
    #define N 40
    #include <{header}>
    {"namespace cub = hipcub;" if language == "hip" else ""}
    using namespace cub;
    struct Running {{
        T total;
        __device__ T operator()(T tile) {{ T before = total; total += tile; return before; }}
    }};
    __global__ void k(T *out, const T *x, int count) {{
        typedef BlockLoad<T, N, 3, BLOCK_LOAD_WARP_TRANSPOSE> Load;
        typedef BlockScan<T, N> Scan;
        typedef BlockStore<T, N, 3, BLOCK_STORE_TRANSPOSE> Store;
        __shared__ union {{ Load::TempStorage load; Scan::TempStorage scan; Store::TempStorage store; }} storage;
        Running running = {{0}};
        for (int start = 0; start < count; start += 3 * N) {{
            T items[3];
            Load(storage.load).Load(x + start, items, count - start, 0);
            Scan(storage.scan).ExclusiveSum(items, items, running);
            Store(storage.store).Store(out + start, items, count - start);
        }}
        if (threadIdx.x == 0) out[count] = running.total;
    }}"""
    out = np.full(600, -1, np.int32)
    xl.compile(source, language=language, device="cpu")["k"][1, 40](out, x, 500)
    np.testing.assert_array_equal(out, [0, *x[:500].cumsum(), *[-1] * 99])


def test_striped_load_and_store(x):
    body = """
        int items[2];
        cub::BlockLoad<int, 10, 2, cub::BLOCK_LOAD_STRIPED>().Load(x, items, 15, -1);
        put(items[0]); put(items[1]);
        cub::BlockLoad<int, 10, 2>().Load(x, items);
        cub::BlockStore<int, 10, 2, cub::BLOCK_STORE_STRIPED>().Store(out + 20, items);
    """
    same(run(body, x, 10, 4), [x[:10], [*x[10:15], *[-1] * 5], x[:20:2], x[1:20:2]])


def test_halves_and_bytes(x):
    body = """
        __half half = x[i];
        cub::WarpScan<__half, 8>().InclusiveScan(half, half, cub::Max()); put(half);
        cub::WarpScan<__half, 8>().ExclusiveSum(__half(x[i]), half); put(half);
        unsigned char byte = x[i];
        cub::BlockScan<unsigned char, 40>().InclusiveSum(byte, byte); put(byte);
    """
    out = run(body, x, 40, 3, head="#include <cuda_fp16.h>\n#include <cub/cub.cuh>")
    before = x[:40].reshape(5, 8).cumsum(1).ravel() - x[:40]
    same(out, [np.maximum.accumulate(x[:40].reshape(5, 8), 1).ravel(), before, x[:40].cumsum() % 256])


@pytest.mark.parametrize(("language", "name"), [("cuda", "cub"), ("hip", "hipcub")])
def test_every_header_and_device_wide_calls_parse(values, language, name):
    includes = "".join(f"#include <{path.relative_to(HEADERS)}>\n" for path in sorted((HEADERS / name).rglob("*.*")))
    source = f"""{includes}
    __global__ void k(int *out) {{ *out = {name}::Equality()(1, 1) + 2 * {name}::Inequality()(1, 1); }}
    {language}Error_t host(int *x, size_t bytes) {{
        {name}::DoubleBuffer<int> keys(x, x + 8);
        {name}::DeviceRadixSort::SortKeys(NULL, bytes, keys, 8);
        return {name}::DeviceReduce::Reduce(nullptr, bytes, keys.Current(), x, 8, [](int a, int b) {{ return a; }}, 0);
    }}"""
    assert values(source, 1, language) == [1]


def test_it_brings_the_operators_of_libcu(x):
    assert run("put(cub::WarpReduce<int>().Reduce(x[i], cuda::maximum<>{}));", x, 32, 1)[0, 0] == x[:32].max()


def test_a_part_that_is_not_here_is_not_taken_for_a_slip(x):
    with pytest.raises(CompileError, match=r"'BlockHistogram' in namespace 'cub' .crosslane has only part of CUB"):
        run("cub::BlockHistogram<int, 32, 1, 8> counts;", x, 32, 1)


def test_logical_warp_of_64_is_refused(x):
    with pytest.raises(CompileError, match="a logical warp has 1 to 32 threads"):
        run("put(cub::WarpReduce<int, 64>().Sum(1));", x, 64, 1)


def test_device_wide_call_in_a_kernel_is_refused_by_name(x):
    with pytest.raises(CompileError, match="cub::DeviceScan is not supported"):
        run("size_t bytes; cub::DeviceScan::InclusiveSum(nullptr, bytes, x, out, 1);", x, 1, 1)
