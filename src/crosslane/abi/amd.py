"""AMD's processors, which the compiler and the runtime both choose by."""

from crosslane.errors import DeviceError

PROCESSORS = (
    *("gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx942", "gfx950"),
    *("gfx1010", "gfx1011", "gfx1012", "gfx1013"),
    *("gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"),
    *("gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"),
    *("gfx1200", "gfx1201", "gfx1250", "gfx1251"),
)


def machine_for(architecture: str) -> str:
    """From a card's name for itself, such as "gfx90a:sramecc+:xnack-". Our code runs with any such settings."""
    processor = architecture.partition(":")[0]
    if processor not in PROCESSORS:
        raise DeviceError(f"crosslane has no code for {processor}; it has for {', '.join(PROCESSORS)}")
    return processor
