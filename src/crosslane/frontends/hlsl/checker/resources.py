"""What the declaration of a resource says of it: registers, attributes and modifiers."""

from __future__ import annotations

import re

from crosslane.frontends.hlsl import objects, syntax
from crosslane.frontends.hlsl.checker import names
from crosslane.frontends.hlsl.checker.bindings import Binding
from crosslane.frontends.hlsl.checker.context import Context
from crosslane.frontends.hlsl.checker.descriptors import count_resources
from crosslane.frontends.hlsl.types import Member, Resource, spelt
from crosslane.frontends.shading import types
from crosslane.frontends.shading.reports import suggestion
from crosslane.frontends.shading.tree import Expression
from crosslane.frontends.shading.types import Access, Numeric

_REGISTER = re.compile(r"([btus])(\d+)|space(\d+)|(c)(\d+)")
_MOST_SPLIT = 256
_MOST_RESERVED = 1 << 16  # bindings, for one array


def bindings_of(context: Context, modifiers: syntax.Modifiers, written: syntax.Declarator) -> list[Binding]:
    """At least one. A struct of resources may have a register for each letter. `vk::binding` outranks them."""
    if attribute := modifiers.attribute("vk::binding"):
        number, *set = names.attribute_numbers(context, attribute, 1, 2)
        return [Binding(next(iter(set), None), number)]
    found = [Binding()]
    for word in written.register:
        if not (match := _REGISTER.fullmatch(word.text.lower())):
            if not re.fullmatch(r"[a-z]s(_\d_\d)?", word.text):  # an old profile
                rule = "it must be such as 'b0', 't1', 'u2', 's3' or 'space4'"
                context.error(word, f"'{word.text}' is no register; {rule}")
        elif len(digits := match[2] or match[3] or match[5]) > 10 or int(digits) >> 32:
            context.error(word, f"the number of '{word.text}' is too large")
        elif match[1]:
            found += [Binding()] * bool(found[-1].register)
            found[-1].register, found[-1].number = match[1], int(digits)
        elif match[3]:
            found[-1].set = int(digits)
    return found


def declare_resource(
    context: Context, member: Member, written: syntax.TypeName | None, bindings: list[Binding]
) -> Expression:
    """Or an array of them. `written` is None for one within a struct. The binding that it takes moves on."""
    at, modifiers, resource = member.at, member.modifiers or syntax.Modifiers(), types.innermost(member.type)
    assert isinstance(resource, Resource)
    kind, descriptors = objects.kind_of(resource), context.descriptors
    if (count_resources(member.type) or 0) >> 32:
        return context.error(at, f"'{at.text}' must have fewer than 2^32 resources")
    source = next((each for each in reversed(bindings) if each.register == kind.register), bindings[-1])
    binding = source.but(span=min(count_resources(member.type) or 1, _MOST_RESERVED))
    source.number = None if source.number is None else source.number + binding.span
    descriptors.has_structs |= not written
    if context.settings.splits_arrays and binding.span > _MOST_SPLIT:
        context.error(at, f"-fspv-flatten-resource-arrays takes arrays of at most {_MOST_SPLIT} resources")
    if written and binding.register not in ("", kind.register, "s" * kind.has_sampler):
        context.reporter.warning(at, f"the register of {spelt(resource)} should begin with '{kind.register}'")
    if attribute := modifiers.attribute("vk::combinedimagesampler"):
        if binding.number is None or not (kind.family == "sampler" or kind.has_levels):
            context.error(attribute.at, "'vk::combinedImageSampler' is for a texture and a sampler on one binding")
        binding.register = binding.register and "t"  # so that both are shifted alike
    access = Access(coherence="QueueFamily" if modifiers.find("globallycoherent") or kind.is_ordered else "")
    format = _format(context, resource, modifiers, written)
    named = descriptors.declare(at, member.name, member.type, binding, access, format)
    declared = descriptors.declared[-1]
    if attribute := modifiers.attribute("vk::counter_binding"):
        declared.counter_binding = names.attribute_numbers(context, attribute)[0]
    if resource.name.startswith(("Append", "Consume")):
        descriptors.counter_of(declared)
    if kind.dimension == "SubpassData":
        if not (attribute := modifiers.attribute("vk::input_attachment_index")):
            return context.error(at, f"'{at.text}' needs '[[vk::input_attachment_index(...)]]'")
        declared.variable.decorations += (("InputAttachmentIndex", names.attribute_numbers(context, attribute)[0]),)
    return named


def _format(
    context: Context, resource: Resource, modifiers: syntax.Modifiers, written: syntax.TypeName | None
) -> str | None:
    """Where it is not the one that the type implies."""
    attribute = modifiers.attribute("vk::image_format")
    if objects.kind_of(resource).family != "image":
        if attribute:
            context.error(attribute.at, f"'vk::image_format' is for textures and typed buffers, not {spelt(resource)}")
        return None
    element = resource.element
    assert isinstance(element, Numeric)
    if not attribute:
        return objects.format_of(element, is_narrow=True) if written and _names_narrow_texel(written) else None
    from crosslane.abi.formats import FORMATS

    known = {name.lower(): name for name in (*FORMATS, "Unknown")} | {"r11g11b10f": "R11fG11fB10f"}
    if not (format := known.get(text := names.attribute_text(context, attribute).lower())):
        context.error(attribute.at, f"no image format is named '{text}'{suggestion(text, known)}")
    elif format in FORMATS and objects.kind_of(resource).is_writable:
        texel, stored = objects.texel_of(element), FORMATS[format]
        kind = {"SINT": "int", "UINT": "uint"}.get(stored.numbers, "float")
        if (kind, stored.bits[0] == 64) != (texel.kind, texel.width == 64):
            context.error(attribute.at, f"an image of the format '{text}' does not hold {spelt(element)}")
    return format


def _names_narrow_texel(written: syntax.TypeName) -> bool:
    """As in `RWTexture2D<half4>`, whose texels have 16 bits even where `half` has 32."""
    element = next(iter(getattr(written.base, "parameters", ())), None)
    name = element.base if isinstance(element, syntax.TypeName) else element
    return name is not None and re.fullmatch(r"(half|min1[026](float|u?int))[1-4]?", name.at.text) is not None
