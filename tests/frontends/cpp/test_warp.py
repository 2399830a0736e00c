import numpy as np
import pytest

from crosslane.tools.conform.cpp.models import ballot

LANE = np.arange(64) % 32
WARP_START = np.arange(64) - LANE


@pytest.mark.parametrize(("language", "head", "size"), [("hip", "", 8), ("cuda", "#include <hip/hip_runtime.h>", 4)])
def test_forms_without_a_mask_meet_the_active_lanes(check, rng, language, head, size):
    a = rng.integers(0, 4, 64, dtype=np.int32)
    odd = LANE % 2 == 1
    check(
        {
            "sizeof __ballot(1)": size,
            "i % 2 ? __ballot(a) : 0": ballot((a != 0) & odd) * odd,
            "i % 2 ? __all(i % 2) + 2 * __any(i % 2 == 0) : 0": odd,
            "i % 2 ? __shfl(a, 3) : 0": a[WARP_START + 3] * odd,
            "__shfl_down(a, 1, 2)": a[WARP_START + (LANE | 1)],
            "__ballot_sync(~0ull, a)": ballot(a),
            "__popcll(__ballot(1) & __lanemask_lt())": LANE,
            "__lane_id() + hipThreadIdx_x / warpSize * 32": np.arange(64),
        },
        head=head,
        language=language,
        block=64,
        a=a,
    )
