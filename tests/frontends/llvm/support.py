"""Sources as IR, for the importer's tests."""

import textwrap

import pytest

from crosslane.abi.encoding import decode
from crosslane.core.verifier import verify
from crosslane.errors import CompileError
from crosslane.frontends import llvm
from crosslane.frontends.cpp.translation import translate_cuda
from crosslane.frontends.source import Options, Source
from crosslane.transforms.choose_assembly import choose_assembly


def from_cuda(text, **options):
    module = translate_cuda(Source(textwrap.dedent(text), "test.cu"), Options(**options)).module
    verify(module)
    choose_assembly(module)
    return module


def from_llvm(text, **options):
    module = llvm.translate(Source(textwrap.dedent(text), "test.ll"), Options(**options)).module
    choose_assembly(module)
    return module


def signatures(module):
    found = [decode(op.attributes["signature"]) for op in module.body if "signature" in op.attributes]
    return {signature.name: signature for signature in found}


def assert_refused(translate, text, message):
    """At the line that says HERE."""
    with pytest.raises(CompileError) as caught:
        translate(text)
    (diagnostic,) = caught.value.diagnostics
    assert message in diagnostic.message
    assert diagnostic.file.startswith("test.")
    assert "HERE" in text.split("\n")[diagnostic.line - 1], diagnostic
