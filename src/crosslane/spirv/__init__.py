"""SPIR-V as data: its grammar, modules in memory, and their binary and text forms. Nothing here knows the IR.

Everything is driven by `grammar.json`, which scripts/spirv_grammar.py writes. A `Module` that was parsed or assembled
is well formed: each instruction has the operands that the grammar gives it, no id is 0, and each result id is below
the bound and defined once. It need not be valid: an id that is used may be undefined, or of the wrong type.

The package is internal: only `crosslane spirv` and its JSON are released.
"""
