"""Finding the physical devices, and all that is known of one before it is opened."""

from __future__ import annotations

import os
from typing import Any

import vulkan as vk
from vulkan import ffi, lib

from crosslane.abi.executable import WARP_SIZE
from crosslane.abi.vulkan import Profile, Quirk
from crosslane.errors import DeviceError
from crosslane.runtime.gpu.api import DriverError, Handle, usable
from crosslane.runtime.vulkan.calls import ask, call, chain, listed, text
from crosslane.runtime.vulkan.features import Features

_OLDEST, _NEWEST = (1, 2), (1, 3)
_BEST_FIRST = (
    lib.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
    lib.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
    lib.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
    lib.VK_PHYSICAL_DEVICE_TYPE_OTHER,
    lib.VK_PHYSICAL_DEVICE_TYPE_CPU,
)
_MAX_THREADS = 1024  # of a block
# Without these, some HIP or CUDA source that runs well on the cpu is refused, or crawls.
_WHOLE_LANGUAGE = ("shaderFloat64", "shaderBufferInt64Atomics", "shaderSharedInt64Atomics", "shaderSubgroupClock")
_USUAL_SHARED_BYTES = 64 << 10  # which a HIP kernel has without asking
_SUBGROUP_BITS = ("BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD")
SUBGROUP_FEATURES = [f"VK_SUBGROUP_FEATURE_{bit}_BIT" for bit in _SUBGROUP_BITS]
_NO_DRIVER = "the Vulkan loader finds no device; install the GPU's Vulkan driver, or use 'cpu'"


class Adapter:
    def __init__(self, handle: Handle, newest: tuple[int, int]) -> None:
        self.handle = handle
        self.properties = ask("vkGetPhysicalDeviceProperties", "VkPhysicalDeviceProperties", handle)
        self.limits = self.properties.limits
        self.name = text(self.properties.deviceName)
        self.version = min(_version(self.properties.apiVersion), newest)
        if self.version < _OLDEST:
            raise DeviceError(
                "{} has Vulkan {}.{}; update its driver to 1.2, or use 'cpu'".format(self.name, *self.version)
            )
        self.queue_family, self.timestamp_bits = self._choose_queue_family()
        self.memory = ask("vkGetPhysicalDeviceMemoryProperties", "VkPhysicalDeviceMemoryProperties", handle)
        self._offered = _extensions("vkEnumerateDeviceExtensionProperties", handle)
        self.features = Features(handle, self.version, self._offered)
        self._of_1_1, self._of_1_2 = self._more("Vulkan11Properties"), self._more("Vulkan12Properties")
        self._sizes = self._more("SubgroupSizeControlProperties") if self.has("VK_EXT_subgroup_size_control") else None
        self.software = f"{text(self._of_1_2.driverName)} {text(self._of_1_2.driverInfo)}".strip()
        self.largest_allocation: int = self._of_1_1.maxMemoryAllocationSize
        if self.has("VK_KHR_maintenance4"):
            self.largest_allocation = min(self.largest_allocation, self._more("Maintenance4Properties").maxBufferSize)
        self.profile = self._profile()

    def has(self, name: str) -> bool:
        """Whether this feature or extension is enabled."""
        return name in self.features.names

    @property
    def identity(self) -> str:
        """Equal for two only if their drivers compile alike."""
        known = self.properties
        compiler = bytes(ffi.buffer(known.pipelineCacheUUID))
        return repr((compiler, known.vendorID, known.deviceID, known.driverVersion, str(self.profile)))

    @property
    def is_gpu(self) -> bool:
        return self.properties.deviceType in _BEST_FIRST[:3]

    @property
    def runs_kernels(self) -> bool:
        return self.has("bufferDeviceAddress") and self.has("shaderInt64")

    @property
    def runs_usual_programs(self) -> bool:
        has_room = self.profile.shared_bytes >= _USUAL_SHARED_BYTES
        return self.runs_kernels and has_room and all(map(self.has, _WHOLE_LANGUAGE))

    @property
    def is_discrete(self) -> bool:
        return bool(self.properties.deviceType == lib.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)

    @property
    def memory_bytes(self) -> int:
        return int(self.memory.memoryHeaps[self._main_heap].size)

    def unclaimed_bytes(self) -> int:
        """What other processes, such as the desktop, now leave of that memory."""
        if not self.has("VK_EXT_memory_budget"):
            return self.memory_bytes
        head, budget = vk.VkPhysicalDeviceMemoryProperties2(), vk.VkPhysicalDeviceMemoryBudgetPropertiesEXT()
        call("vkGetPhysicalDeviceMemoryProperties2", self.handle, chain(ffi.addressof(head), ffi.addressof(budget)))
        return int(budget.heapBudget[self._main_heap])

    @property
    def _main_heap(self) -> int:
        heaps = self.memory.memoryHeaps
        local = [n for n in range(self.memory.memoryHeapCount) if heaps[n].flags & lib.VK_MEMORY_HEAP_DEVICE_LOCAL_BIT]
        return max(local, key=lambda n: heaps[n].size)

    @property
    def processors(self) -> int:
        """How many workgroups of any size can be alive at once. Only some drivers tell."""
        if "VK_NV_shader_sm_builtins" in self._offered:
            return int(self._more("ShaderSMBuiltinsPropertiesNV").shaderSMCount)
        if "VK_AMD_shader_core_properties2" in self._offered:  # on RDNA, a workgroup may take a pair of units
            return max(int(self._more("ShaderCoreProperties2AMD").activeComputeUnitCount) // 2, 1)
        return 1

    @property
    def host_pointer_alignment(self) -> int:
        """With VK_EXT_external_memory_host."""
        return int(self._more("ExternalMemoryHostPropertiesEXT").minImportedHostPointerAlignment)

    @property
    def can_require_subgroup_size(self) -> bool:
        stages = self._sizes.requiredSubgroupSizeStages if self._sizes else 0
        return self.has("subgroupSizeControl") and bool(stages & lib.VK_SHADER_STAGE_COMPUTE_BIT)

    def open(self) -> Handle:
        """A logical device with one queue."""
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self.queue_family, pQueuePriorities=[0.5])
        wanted = vk.VkDeviceCreateInfo(pQueueCreateInfos=[queue], ppEnabledExtensionNames=self.features.extensions)
        wanted.pNext = self.features.request()
        return ask("vkCreateDevice", "VkDevice", self.handle, wanted, None)

    def _choose_queue_family(self) -> tuple[int, int]:
        """One that also draws comes first, since only that may fill the depth images of samplers that compare."""
        families = listed("vkGetPhysicalDeviceQueueFamilyProperties", "VkQueueFamilyProperties", self.handle)
        able = [index for index, family in enumerate(families) if family.queueFlags & lib.VK_QUEUE_COMPUTE_BIT]
        if not able:
            raise DeviceError(f"{self.name} has no queue for compute work; use 'cpu'")
        index = max(able, key=lambda index: families[index].queueFlags & lib.VK_QUEUE_GRAPHICS_BIT)
        return index, families[index].timestampValidBits

    def _more(self, struct: str) -> Any:
        properties, head = getattr(vk, f"VkPhysicalDevice{struct}")(), vk.VkPhysicalDeviceProperties2()
        call("vkGetPhysicalDeviceProperties2", self.handle, chain(ffi.addressof(head), ffi.addressof(properties)))
        return properties

    def _profile(self) -> Profile:
        names = set(self.features.names)
        names |= {
            name
            for name, _ in ffi.typeof(self._of_1_2).fields
            if name.startswith("shader") and "Float" in name and getattr(self._of_1_2, name)
        }
        if self._of_1_1.subgroupSupportedStages & lib.VK_SHADER_STAGE_COMPUTE_BIT:
            names |= {bit for bit in SUBGROUP_FEATURES if self._of_1_1.subgroupSupportedOperations & getattr(lib, bit)}
        version, size, invocations = self.version, 0, self.limits.maxComputeWorkGroupInvocations
        invocations = min(invocations, *self.limits.maxComputeWorkGroupSize[0:2])
        if self._sizes and self.has("computeFullSubgroups"):
            if self.can_require_subgroup_size:
                size = min(max(WARP_SIZE, self._sizes.minSubgroupSize), self._sizes.maxSubgroupSize)
                subgroups = self._sizes.maxComputeWorkgroupSubgroups
                if subgroups * max(size, WARP_SIZE) < _MAX_THREADS:  # a kernel's subgroup has at least one warp
                    invocations = min(invocations, size * subgroups)
            else:
                size = self._of_1_1.subgroupSize
                if self._sizes.minSubgroupSize != self._sizes.maxSubgroupSize:
                    version = (1, 2)  # the size may vary only from SPIR-V 1.6 on
        if self.software.startswith("llvmpipe") and size > 8:
            names.add(Quirk.PACKING.value)
        return Profile(version, size, self.limits.maxComputeSharedMemorySize, invocations, frozenset(names))


def find_adapters() -> list[Adapter]:
    """Those that can be used, the best first. If there are none, this raises the reason why the first cannot."""
    newest = (1, 0)
    if hasattr(lib, "vkEnumerateInstanceVersion"):
        newest = min(_version(ask("vkEnumerateInstanceVersion", "uint32_t")), _NEWEST)
    if newest < _OLDEST:
        raise DeviceError("the Vulkan loader is older than 1.2; update it, or use 'cpu'")
    try:
        handles = listed("vkEnumeratePhysicalDevices", "VkPhysicalDevice", _new_instance(newest))
    except DriverError as error:
        raise DeviceError(f"{_NO_DRIVER} ({error})") from None
    if not len(handles):
        raise DeviceError(_NO_DRIVER)
    return sorted(usable(handles, lambda handle: Adapter(handle, newest)), key=_rank)


def _rank(adapter: Adapter) -> tuple[int, ...]:
    kind = _BEST_FIRST.index(adapter.properties.deviceType)
    return not adapter.is_gpu, not adapter.runs_kernels, kind, -adapter.memory_bytes


def _new_instance(version: tuple[int, int]) -> Handle:
    if "LP_NATIVE_VECTOR_WIDTH" in os.environ:  # Mesa's cache ignores it, and would give code for another width
        os.environ.setdefault("MESA_SHADER_CACHE_DISABLE", "true")
    # Without this the loader hides drivers that stand on another API, such as MoltenVK.
    portability = {"VK_KHR_portability_enumeration"} & _extensions("vkEnumerateInstanceExtensionProperties")
    application = vk.VkApplicationInfo(pEngineName="crosslane", apiVersion=vk.VK_MAKE_VERSION(*version, 0))
    wanted = vk.VkInstanceCreateInfo(
        flags=lib.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if portability else 0,
        pApplicationInfo=application,
        ppEnabledExtensionNames=list(portability),
    )
    return ask("vkCreateInstance", "VkInstance", wanted, None)


def _extensions(function: str, *arguments: Any) -> set[str]:
    found = listed(function, "VkExtensionProperties", *arguments, None)
    return {text(extension.extensionName) for extension in found}


def _version(packed: int) -> tuple[int, int]:
    return packed >> 22 & 0x7F, packed >> 12 & 0x3FF
