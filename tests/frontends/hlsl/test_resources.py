"""HLSL's buffers, textures and samplers: their methods, their copies and their descriptors."""

import subprocess

import numpy as np
import pytest
from frontends.hlsl.language_programs import MAIN, compilation_of, errors_of, shader_of

import crosslane as xl
from crosslane.dialects import shader
from crosslane.targets.spirv import binary_of


@pytest.fixture(params=["cpu", "vulkan"])
def device(request):
    return request.getfixturevalue("vulkan") if request.param == "vulkan" else xl.device("cpu")


def variables_of(text, **settings):
    return {op.debug_name: op for op in compilation_of(text, **settings).module().walk(shader.Variable)}


def bindings_of(text, **settings):
    found = {
        name: {each[0]: each[-1] for each in op.decorations} for name, op in variables_of(text, **settings).items()
    }
    return {name: each["Binding"] for name, each in found.items() if "Binding" in each}


def test_bytes_of_every_width_and_their_atomics(device):
    text = """
        struct Mixed { half small; double wide; int16_t3 three; bool flag; };
        RWByteAddressBuffer bytes; RWByteAddressBuffer sums;
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
            Mixed one = bytes.Load<Mixed>(32 * i);
            one.small += one.three.z; one.wide *= 2; one.three = one.three.zxy; one.flag = !one.flag;
            bytes.Store(32 * i, one);
            sums.InterlockedAdd64(0, 0xFFFFFFFFull + i);
            sums.InterlockedMin64(8, -(int64_t)i << 33);
            sums.InterlockedMax(16, 0x80000000u + i);
            float old;
            if (i == 0) sums.InterlockedExchangeFloat(20, 1.5, old);
        }"""
    records = np.zeros(4, np.dtype("f2, f8, 3i2, u4", align=True))
    records[:] = [(i, i + 0.25, (1, 2, -i), i & 1) for i in range(4)]
    sums = np.zeros(3, np.int64)
    shader_of(text, device, has_16_bit_types=True)[1](records, sums)
    assert [(a, b, c.tolist(), d) for a, b, c, d in records] == [(0, 2 * i + 0.5, [-i, 1, 2], ~i & 1) for i in range(4)]
    assert sums.tolist() == [4 * 0xFFFFFFFF + 6, -3 << 33, 0x3FC00000_80000003]


def test_split_arrays_are_indexed_as_whole_ones_are(device):
    text = """
        RWStructuredBuffer<uint> sums; RWStructuredBuffer<uint> parts[2][3];
        uint first(RWStructuredBuffer<uint> part) { return part[0]; }
        [numthreads(6, 1, 1)] void main(uint i : SV_GroupIndex) {
            sums[i] = first(parts[i / 3][i % 3]) + parts[1][1][0];
            parts[i % 2][i / 2][1] = i;
        }"""
    sums, parts = np.zeros(6, np.uint32), [np.uint32([10 << n, 9]) for n in range(6)]
    shader_of(text, device, splits_arrays=True)[1](sums, *parts)
    assert sums.tolist() == [(10 << n) + 160 for n in range(6)]
    assert [part[1] for part in parts] == [0, 2, 4, 1, 3, 5]


def test_split_arrays_have_a_limit_and_their_counters_are_split_too():
    text = f"AppendStructuredBuffer<int> a[2]; Buffer<int> b; {MAIN} {{ a[b[0]].Append(1); }}"
    wanted = ["a[0]", "a[1]", "counter.var.a[0]", "counter.var.a[1]", "b"]
    assert bindings_of(text, splits_arrays=True) == {name: number for number, name in enumerate(wanted)}
    (error,) = errors_of(text.replace("[2]", "[257]"), splits_arrays=True)
    assert "at most 256" in error.message


def test_a_heap_of_several_kinds_is_named_once_when_it_cannot_be_run():
    text = f"""{MAIN} {{
        RWStructuredBuffer<int> a = ResourceDescriptorHeap[0]; Buffer<int> b = ResourceDescriptorHeap[1];
        a[0] = b[0]; }}"""
    with pytest.raises(xl.CompileError, match="error: 'ResourceDescriptorHeap' is read as resources of different"):
        shader_of(text)


def test_a_gather_that_compares_integers_compiles_but_is_not_run():
    text = f"""Texture2D<uint> counts; SamplerComparisonState less; RWStructuredBuffer<uint4> found;
        {MAIN} {{ found[0] = counts.GatherCmp(less, 0.5, 1); }}"""
    assert errors_of(text) == []
    with pytest.raises(xl.CompileError, match="cannot be run on integer texels"):
        shader_of(text)[1](np.ones((2, 2), np.uint32), xl.Sampler(compare="less"), np.zeros(4, np.uint32))


def test_raw_buffers(device):
    text = f"""
        struct Pair {{ float a; uint b; }}; uint64_t address;
        {MAIN} {{
            Pair pair = vk::RawBufferLoad<Pair>(address + 8, 8);
            vk::RawBufferStore<float2>(address, float2(pair.a, vk::RawBufferLoad(address + 4) == 0));
        }}"""
    values = device.array(np.float32([5, 0, 7, 8]))
    shader_of(text, device)[1](address=values.address)
    assert values.numpy().tolist() == [7, 1, 7, 8]


def test_buffer_pointers(device):
    text = f"""
        struct Node; typedef vk::BufferPointer<Node> Link;
        struct Node {{ Link next; int value; }};
        struct Arguments {{ Link first; }}; [[vk::push_constant]] Arguments arguments;
        {MAIN} {{
            Node sum = (Node)0;
            for (Link at = arguments.first; at.Get().value; at = at.Get().next)
                at.Get().value = sum.value += at.Get().value;
            vk::BufferPointer<uint> word = vk::reinterpret_pointer_cast<uint>(Link((uint64_t)arguments.first + 8));
            InterlockedAdd(word.Get(), 100 + (bool)sum.next);
        }}"""
    nodes = device.zeros((4, 2), np.uint64)
    nodes.copy_from(np.uint64([[nodes.address + 32, 1], [nodes.address + 48, 2], [nodes.address + 16, 4], [0, 0]]))
    shader_of(text, device)[1](first=nodes)
    assert nodes.numpy()[:, 1].tolist() == [101, 7, 5, 0]


def test_counters_go_by_their_buffers_names_and_follow_copies(device):
    text = """
        ConsumeStructuredBuffer<int> stack; RWStructuredBuffer<int> lists[2];
        void push(RWStructuredBuffer<int> list, int value) { list[list.IncrementCounter()] = value; }
        [numthreads(1, 1, 1)] void main() { for (int i = 0; i < 3; ++i) push(lists[i & 1], stack.Consume()); }"""
    lists, counters, top = [np.zeros(2, np.int32) for _ in "ab"], [np.zeros(1, np.int32) for _ in "ab"], np.int32([4])
    shader_of(text, device)[1](np.int32([1, 2, 3, 4]), lists, stack_counter=top, lists_counter=counters)
    assert np.concatenate([*lists, *counters, top]).tolist() == [4, 2, 3, 0, 2, 1, 1]


def test_resources_chosen_at_run_time_and_the_places_of_unused_ones(device):
    text = """
        StructuredBuffer<float> unused; Texture1D<float> near; Texture1D<float> far;
        SamplerState blending; SamplerState tiling; RWStructuredBuffer<float> even; RWStructuredBuffer<float> odd;
        Texture1D<float> pick(bool is_far) { if (is_far) return far; return near; }
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            SamplerState samplers[2] = {blending, tiling};
            RWStructuredBuffer<float> target = even;
            if (i & 1) target = odd;
            target[i / 2] += pick(i & 4).SampleLevel(samplers[i / 2 & 1], 1.25, 0) + (i & 1);
        }"""
    even, odd = np.zeros((2, 4), np.float32)
    textures, samplers = (np.float32([1, 2]), np.float32([30, 40])), (xl.Sampler(), xl.Sampler("nearest", "repeat"))
    shader_of(text, device)[1](None, *textures, *samplers, even, odd)
    assert (even.tolist(), odd.tolist()) == ([2, 1, 40, 30], [3, 2, 41, 31])


def test_each_thread_reads_an_integer_from_a_constant_buffer_of_its_own():
    text = """
        struct S { int number; }; RWStructuredBuffer<int> found; ConstantBuffer<S> all[2];
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
            found[i] = all[NonUniformResourceIndex(i & 1)].number;
        }"""
    found = np.zeros(4, np.int32)
    shader_of(text)[1](found, [{"number": 5}, {"number": 7}])
    assert found.tolist() == [5, 7, 5, 7]


def test_offsets_from_a_table_become_constants():
    text = f"""static const int steps[3] = {{2, -1, 1}}; Texture1D<float> t; SamplerState s; RWBuffer<float> found;
        {MAIN} {{ [unroll] for (int i = 0; i < 3; ++i) found[i] = t.SampleLevel(s, 0.375, 0, steps[i]); }}"""
    found = np.zeros(3, np.float32)
    shader_of(text)[1](np.float32([10, 11, 12, 13]), xl.Sampler(), found)
    assert found.tolist() == [13, 10, 12]


def test_a_heap_is_an_array_at_the_next_binding():
    text = f"""cbuffer C {{ uint which; }} {MAIN} {{
        RWByteAddressBuffer bytes = ResourceDescriptorHeap[which];
        StructuredBuffer<uint> words = ResourceDescriptorHeap[NonUniformResourceIndex(which - 1)];
        bytes.Store(0, words[0]); }}"""
    heap = [np.uint32([number]) for number in (5, 6, 7)]
    shader_of(text)[1](which=2, ResourceDescriptorHeap=heap)
    assert np.concatenate(heap).tolist() == [5, 6, 6]
    assert bindings_of(text) == {"C": 0, "ResourceDescriptorHeap": 1}


def test_an_index_stays_non_uniform_through_variables_and_calls():
    text = """
        RWStructuredBuffer<int> all[4]; void clear(uint which) { all[which][0] = 0; }
        [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) { clear(NonUniformResourceIndex(i)); }"""
    (mark,) = compilation_of(text).module().walk(shader.NonUniform)
    assert [type(user) for user in mark.result.users] == [shader.Part]


def test_formats():
    text = f"""RWTexture2D<float2> pair; RWTexture2D<half4> narrow; RWBuffer<uint3> three; Texture2D<int> read;
        [[vk::image_format("r11g11b10f")]] RWTexture3D<float3> packed; {MAIN} {{}}"""
    formats = [op.type.pointee.format for op in variables_of(text).values()]
    assert formats == ["Rg32f", "Rgba16f", "Unknown", "Unknown", "R11fG11fB10f"]


def test_registers_of_structs_and_of_combined_samplers():
    text = f"""struct S {{ Texture2D a[3]; RWBuffer<int> b; Texture2D c; }}; S s : register(u7) : register(t2);
        [[vk::combinedImageSampler]] SamplerState own : register(s0); SamplerState other : register(s0); {MAIN} {{}}"""
    found = bindings_of(text, shifts={("t", None): 10, ("s", None): 20})
    assert found == {"s.a": 12, "s.b": 7, "s.c": 15, "own": 10, "other": 20}


def test_beside_a_struct_of_resources_an_array_keeps_a_number_for_each_element():
    arrays = f"Texture2D many[4]; Texture2D fixed : register(t2); Texture2D one; {MAIN} {{}}"
    assert bindings_of(arrays) == {"many": 0, "fixed": 2, "one": 1}
    found = bindings_of(f"struct S {{ Texture2D t; }} s; {arrays}")
    assert found == {"s.t": 0, "many": 3, "fixed": 2, "one": 1}


def test_every_method_with_all_its_operands_is_valid(reference_tool):
    text = """
        Texture2DArray<float> layers; TextureCube<float4> cube; Texture2DMS<int2> many; RWTexture3D<uint> solid;
        vk::SampledTexture1D<float4> line; vk::SampledTextureCUBE<float> round;
        SamplerState s; SamplerComparisonState c;
        float4 main(float3 p : P, int2 o : O) : SV_Target {
            uint status, w, h, n;
            float4 sum = layers.Sample(s, p, 1, 0.5, status) + layers.SampleBias(s, p, 1, 1, 0.5, status);
            sum += layers.SampleGrad(s, p, p.xy, p.yz, 1, 0.5, status) + layers.SampleLevel(s, p, 2, 1, status);
            sum += layers.SampleCmp(c, p, 0.5, 1, 0.5, status) + layers.SampleCmpLevelZero(c, p, 0.5, 1, status);
            sum += layers.GatherRed(s, p, o, o, 1, 2, status) + layers.GatherCmp(c, p, 0.5, o, status);
            sum += cube.GatherAlpha(s, p, status) + cube.CalculateLevelOfDetail(s, p) + cube.Sample(s, p, 1, status);
            sum += line.Sample(p.x, 1) + line.mips[1][o.x] + round.GatherCmp(p, 0.5) + layers.Load(o.xyxy, o, status);
            many.GetDimensions(w, h, n);
            sum.xy += many.sample[1][o] + many.Load(o, 2, o, status) + many.GetSamplePosition(n - 1);
            InterlockedOr(solid[o.xyx].x, solid.Load(o.xyy, status), w);
            return sum * CheckAccessFullyMapped(status) + vk::ReadClock(vk::SubgroupScope);
        }"""
    binary = binary_of(compilation_of(text, stage="Fragment").module())
    subprocess.run([reference_tool("spirv-val"), "--target-env", "vulkan1.2", "-"], input=binary, check=True)


@pytest.mark.parametrize(
    ("declarations", "code", "words"),
    [
        ("Texture2D t; SamplerState s; int2 o;", "t.SampleLevel(s, 0, 0, o).x", "needs an offset that is constant"),
        ("Texture2D t; SamplerState s;", "t.SampleCmpLevelZero(s, 0, 0)", "needs a 'SamplerComparisonState'"),
        ("Texture2D t; SamplerComparisonState s;", "t.GatherCmpBlue(s, 0, 0).x", "only the first channel"),
        ("RWTexture2D<float> t;", "t.mips[0][uint2(0, 0)]", "is no field of 'RWTexture2D<float>'"),
        ("ByteAddressBuffer b; static uint status;", "b.Load(0, status)", "cannot give a status"),
        ("TextureCube<float> c;", "c[uint3(0, 0, 0)]", "cannot be indexed"),
        ("", "0; InterlockedCompareStoreFloatBitwise(found[1], 1, 2)", "cannot change a 'float'"),
        ("static Buffer<float> none;", "none[0]", "declares none of its type"),
        ('[[vk::image_format("rgba8ui")]] RWBuffer<float4> b;', "0", "does not hold 'float4'"),
        ('[[vk::image_format("rgba9")]] RWBuffer<float4> b;', "0", "no image format is named 'rgba9'"),
    ],
)
def test_misuse_is_shown_at_its_line(declarations, code, words):
    line = f"{declarations} {MAIN} {{ found[0] = {code}; }}"
    (error,) = errors_of(f"RWStructuredBuffer<float> found;\n{line}\n")
    assert (words in error.message, error.line, error.source_line) == (True, 2, line), error.message
