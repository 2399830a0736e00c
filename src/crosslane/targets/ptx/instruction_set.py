"""What inline PTX may name, and the architecture that it needs. The driver checks the rest."""

from __future__ import annotations

import re

OPCODES = frozenset(
    re.findall(
        r"\w+",
        """
        abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev brkpt brx call
        clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a dp4a elect ex2 exit fence
        fma fns getctarank griddepcontrol isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max
        mbarrier membar min mma mov movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu
        prmt rcp red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore
        stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap testp tex tld4 trap txq vote wgmma
        wmma xor vadd vsub vabsdiff vmin vmax vshl vshr vmad vset vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4
        vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4
        """,
    )
)

# The newest first. Each pattern is searched for in an instruction's name, with its modifiers.
_FIRST_CAPABILITIES = {
    100: r"^(tcgen05|clusterlaunchcontrol|st\.bulk)\b|\.(f32x2|e2m1|e2m3|e3m2|ue8m0)|^redux.*\.f32|^(ld|st)\..*\.v8",
    90: r"^(wgmma|setmaxnreg|tensormap|stmatrix|elect|griddepcontrol|mapa|getctarank|multimem)\b|[.:]cluster\b"
    r"|^cp\..*\.bulk|^(st|red)\.async|^fence.*\.async|^mbarrier.*\.(try_wait|expect_tx|complete_tx)|\.[su]16x2"
    r"|^(add|sub|mul|set|setp|ex2|tanh|atom|red)\..*\bbf16|^(atom|red)\..*\.(v[248]|b128)"
    r"|^cvt(?!.*\.f32).*\.bf16|^mma.*\.m16n8k\d+.*\.f64",
    89: r"\.(e4m3|e5m2)",
    86: r"\.xorsign",
    80: r"^(cp|mbarrier|redux|createpolicy|applypriority|discard|mma\.sp)\b|\.(bf16|tf32|relu|NaN|L2::cache_hint"
    r"|L2::256B)|^(min|max)\..*\bf16|^cvt.*\.f16x2\.f32|^mma.*\.(m16n8k(?!8)|f64)|^wmma.*\.f64",
}
_SPECIFIC = re.compile(r"(wgmma|setmaxnreg|tensormap|tcgen05)\b")


def first_capability(name: str) -> int:
    return next((number for number, pattern in _FIRST_CAPABILITIES.items() if re.search(pattern, name)), 0)


def is_specific(name: str) -> bool:
    """Whether it exists only in an architecture with a letter, such as sm_90a."""
    return bool(_SPECIFIC.match(name))


def is_in(capability: int, name: str) -> bool:
    return name.partition(".")[0] in OPCODES and first_capability(name) <= capability
