"""Having the driver compile SPIR-V, with what it made kept in the compile cache.

Each pipeline has an entry of its own there, so processes never merge their work, and none reads more than it needs.
"""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

import vulkan as vk
from vulkan import ffi, lib

from crosslane.abi.executable import Executable
from crosslane.abi.vulkan import DYNAMIC_SHARED_ID
from crosslane.errors import DeviceError
from crosslane.runtime.gpu.api import Handle
from crosslane.runtime.vulkan.adapters import Adapter
from crosslane.runtime.vulkan.calls import ask, call, create, destroy
from crosslane.toolchain import cache

_PIPELINES = cache.Section("pipelines")
_HEADER_BYTES = 32  # of a pipeline cache, which some drivers leave at that


def new_layout(device: Handle, set_layouts: Sequence[Handle], push_bytes: int) -> Handle:
    ranges = [vk.VkPushConstantRange(lib.VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes)] if push_bytes else []
    return create(device, "PipelineLayout", pSetLayouts=list(set_layouts), pPushConstantRanges=ranges)


def new_pipeline(
    adapter: Adapter,
    device: Handle,
    executable: Executable,
    layout: Handle,
    dynamic_shared_bytes: int | None = None,
    is_kernel: bool = True,
) -> Handle:
    if executable.subgroup_size not in (0, adapter.profile.subgroup_size):
        raise DeviceError(f"{adapter.name} cannot promise subgroups of {executable.subgroup_size}")
    choices = executable.entry, executable.subgroup_size, dynamic_shared_bytes
    key = cache.key(adapter.identity, repr(choices), executable.code)
    saved = _PIPELINES.get(key) or b""
    with contextlib.ExitStack() as stack:
        module = create(device, "ShaderModule", codeSize=len(executable.code), pCode=executable.code)
        stack.callback(destroy, device, "ShaderModule", module)
        store = create(
            device, "PipelineCache", initialDataSize=len(saved), pInitialData=saved and ffi.from_buffer(saved)
        )
        stack.callback(destroy, device, "PipelineCache", store)
        size = constants = None
        is_full = is_kernel and executable.subgroup_size  # a shader's workgroup need not be a multiple of it
        if executable.subgroup_size and adapter.can_require_subgroup_size:
            size = vk.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo(requiredSubgroupSize=executable.subgroup_size)
        if dynamic_shared_bytes is not None:
            entry = vk.VkSpecializationMapEntry(constantID=DYNAMIC_SHARED_ID, size=4)
            value = ffi.new("uint32_t[]", [dynamic_shared_bytes])
            constants = vk.VkSpecializationInfo(pMapEntries=[entry], dataSize=4, pData=value)
        stage = vk.VkPipelineShaderStageCreateInfo(
            pNext=size,
            flags=lib.VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT if is_full else 0,
            stage=lib.VK_SHADER_STAGE_COMPUTE_BIT,
            module=module,
            pName=executable.entry,
            pSpecializationInfo=constants,
        )
        wanted = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        pipeline = ask("vkCreateComputePipelines", "VkPipeline", device, store, 1, wanted, None)
        if not saved and len(made := _contents(device, store)) > _HEADER_BYTES:
            _PIPELINES.put(key, made)
    return pipeline


def _contents(device: Handle, store: Handle) -> bytes:
    size = ffi.new("size_t *")
    call("vkGetPipelineCacheData", device, store, size, None)
    data = ffi.new("char[]", size[0])
    call("vkGetPipelineCacheData", device, store, size, data)
    return bytes(ffi.buffer(data, size[0]))
