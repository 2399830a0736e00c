"""What a GPU has no instruction for, as plain accesses to the memory that `abi.gpu` describes.

Invariants
- The passes run on inlined kernels, and need no library of a vendor's.
- A kernel refers to a service only if it uses it.
- No thread ever waits for a lock, so lanes that run in lockstep cannot block each other.
"""

from crosslane.core.passes import Pass
from crosslane.transforms.gpu_services.grid_barriers import lower_grid_barriers
from crosslane.transforms.gpu_services.heap import lower_heap
from crosslane.transforms.gpu_services.prints import lower_prints
from crosslane.transforms.gpu_services.traps import lower_traps

# A wrong `free` traps, and a thread that traps returns, which the barrier for the grid must know.
LOWER_SERVICES: list[Pass] = [lower_heap, lower_prints, lower_traps, lower_grid_barriers]

__all__ = ["LOWER_SERVICES", "lower_grid_barriers", "lower_heap", "lower_prints", "lower_traps"]
