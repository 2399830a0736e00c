"""The validator: the rules of the SPIR-V and Vulkan specifications, a family to a file.

It stops at the first broken rule. The stages run in a fixed order and each relies on those before it: after `ids`,
operands that must be values are, and after `types`, every type is sound and holds only earlier types. Nothing recurses.
"""

from crosslane.spirv.binary import collector_paused
from crosslane.spirv.environments import DEFAULT_ENVIRONMENT, ENVIRONMENTS
from crosslane.spirv.module import Module, error_at

from . import (
    arithmetic,
    block_layout,
    built_ins,
    composites,
    constants,
    control_flow,
    decorations,
    entry_points,
    functions,
    glsl,
    groups,
    ids,
    images,
    interfaces,
    memory,
    narrow_numbers,
    recent,
    requirements,
    sections,
    stages,
    synchronization,
    types,
    variables,
)
from .program import Program, RuleError
from .rules import Rules

_INSTRUCTIONS = Rules(
    *(
        family.RULES
        for family in (
            ids,
            constants,
            variables,
            functions,
            arithmetic,
            glsl,
            groups,
            composites,
            memory,
            images,
            synchronization,
            control_flow,
        )
    )
)
_STAGES = (
    sections.check,
    requirements.check,
    ids.check,
    types.check,
    decorations.check,
    _INSTRUCTIONS.check,
    narrow_numbers.check,
    control_flow.check,
    block_layout.check,
    entry_points.check,
    interfaces.check,
    built_ins.check,
    stages.check,
)


def validate(
    module: Module, environment: str = DEFAULT_ENVIRONMENT, *, scalar_block_layout: bool = False, lenient: bool = False
) -> Program:
    """Raises a CompileError for the first rule that a module from `binary.parse` breaks. Gives what it found out.

    `lenient` leaves out the rules of `recent`, for a module that is to be translated and will not reach a driver.
    """
    try:
        with collector_paused():
            program = Program(module, ENVIRONMENTS[environment], scalar_block_layout)
            for stage in _STAGES:
                stage(program)
            if not lenient:
                recent.check(program)
    except RuleError as error:
        node = error.node
        subject = f"{node} = {node.name}" if node.id else node.name
        raise error_at(module.file, node.offset, f"{subject}: {error}") from None
    return program
