"""`format_text` against the C library."""

import ctypes
import struct

from hypothesis import given, settings
from hypothesis import strategies as st

from crosslane.abi.printing import format_text

specifications = st.builds(
    lambda flags, width, precision: "%" + "".join(sorted(flags)) + width + precision,
    st.sets(st.sampled_from("-+ #0")),
    st.sampled_from(["", "1", "7", "30"]),
    st.sampled_from(["", ".", ".0", ".1", ".5", ".20"]),
)


def in_c(format, *values):
    text = ctypes.create_string_buffer(1024)
    ctypes.CDLL(None).snprintf(text, ctypes.c_size_t(len(text)), format, *values)
    return text.value


@settings(max_examples=200)
@given(specifications, st.sampled_from(["hh", "h", "", "ll"]), st.sampled_from("diouxX"), st.integers(0, 2**64 - 1))
def test_integers(specification, length, kind, bits):
    format = (specification + length + kind).encode()
    assert format_text(format, [bits], None) == in_c(format, ctypes.c_uint64(bits))


@settings(max_examples=200)
@given(specifications, st.sampled_from("eEfFgGaA"), st.floats())
def test_reals(specification, kind, number):
    format = (specification + kind).encode()
    assert format_text(format, struct.unpack("Q", struct.pack("d", number)), None) == in_c(
        format, ctypes.c_double(number)
    )


def test_strings_characters_and_stars():
    format = b"%-6s|%.2s|%*d|%.*f|%3c|%p|%p|%%"
    values = [1, 1, 2**32 - 4, 7, 1, 0, 65, 0, 255]
    expected = in_c(format, b"abc", b"abc", -4, 7, 1, ctypes.c_double(0), 65, None, ctypes.c_void_p(255))
    assert format_text(format, values, lambda _: b"abc") == expected
