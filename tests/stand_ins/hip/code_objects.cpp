// AMD code objects: an ELF file, with a MessagePack note that describes each kernel. Their code is never run.
#include "code_objects.h"

#include <elf.h>

#include <cstring>

namespace stand_in {
namespace {

constexpr int METADATA_NOTE = 32, OS_ABI_HSA = 64;

struct Node {
    uint64_t number = 0;
    std::string text;
    std::vector<Node> items;  // a map's keys and values alternate

    const Node& operator[](const char* key) const {
        static const Node absent;
        for (size_t n = 0; n + 1 < items.size(); n += 2)
            if (items[n].text == key) return items[n + 1];
        return absent;
    }
};

Node unpack(const unsigned char*& at) {
    auto big_endian = [&](int size) {
        uint64_t value = 0;
        while (size--) value = value << 8 | *at++;
        return value;
    };
    Node node;
    uint64_t items = 0, characters = 0;
    int tag = *at++;
    if (tag < 0x80) node.number = tag;
    else if (tag < 0x90) items = 2 * (tag & 15);
    else if (tag < 0xA0) items = tag & 15;
    else if (tag < 0xC0) characters = tag & 31;
    else if (tag == 0xC2 || tag == 0xC3) node.number = tag & 1;
    else if (0xCC <= tag && tag <= 0xCF) node.number = big_endian(1 << (tag - 0xCC));
    else if (0xD9 <= tag && tag <= 0xDB) characters = big_endian(1 << (tag - 0xD9));
    else if (0xDC <= tag && tag <= 0xDF) items = big_endian(tag & 1 ? 4 : 2) * (tag < 0xDE ? 1 : 2);
    else fail(INVALID_IMAGE, "unexpected MessagePack");
    node.text.assign(at, at + characters);
    at += characters;
    while (items--) node.items.push_back(unpack(at));
    return node;
}

Node metadata_of(const char* image) {
    auto& header = *reinterpret_cast<const Elf64_Ehdr*>(image);
    require(!memcmp(image, ELFMAG, SELFMAG) && header.e_machine == EM_AMDGPU && header.e_type == ET_DYN &&
                header.e_ident[EI_OSABI] == OS_ABI_HSA, INVALID_IMAGE, "not a linked code object");
    for (int n = 0; n < header.e_phnum; n++) {
        auto& segment = reinterpret_cast<const Elf64_Phdr*>(image + header.e_phoff)[n];
        for (uint64_t at = 0; segment.p_type == PT_NOTE && at < segment.p_filesz;) {
            auto* note = reinterpret_cast<const Elf64_Nhdr*>(image + segment.p_offset + at);
            auto* content = reinterpret_cast<const unsigned char*>(note + 1) + (note->n_namesz + 3) / 4 * 4;
            if (note->n_type == METADATA_NOTE) return unpack(content);
            at += sizeof *note + (note->n_namesz + 3) / 4 * 4 + (note->n_descsz + 3) / 4 * 4;
        }
    }
    fail(INVALID_IMAGE, "no metadata");
}

// The processor must be the card's, and so must each feature that the code names.
void check_target(const std::string& target, const std::string& card) {
    std::string wanted = target.substr(target.find("gfx")) + ':', offered = card + ':';
    for (size_t at = 0, end; (end = wanted.find(':', at)) != std::string::npos; at = end + 1)
        if (offered.find(wanted.substr(at, end + 1 - at)) == std::string::npos) fail(NO_BINARY_FOR_GPU, target);
}

Function function_of(const Node& kernel, const Card& card) {
    Function made{kernel[".name"].text};
    for (const Node& argument : kernel[".args"].items)
        if (argument[".value_kind"].text.rfind("hidden_", 0))
            made.parameters.push_back({uint32_t(argument[".offset"].number), uint32_t(argument[".size"].number)});
    made.static_shared_bytes = kernel[".group_segment_fixed_size"].number;
    made.local_bytes = kernel[".private_segment_fixed_size"].number;
    made.max_threads = kernel[".max_flat_workgroup_size"].number;
    if (auto& sizes = kernel[".reqd_workgroup_size"].items; !sizes.empty())
        made.required_block = {uint32_t(sizes[0].number), uint32_t(sizes[1].number), uint32_t(sizes[2].number)};
    require(made.static_shared_bytes <= max_shared_bytes(card), INVALID_IMAGE, "too much shared memory");
    made.max_dynamic_shared_bytes = max_shared_bytes(card) - made.static_shared_bytes;
    return made;
}

}  // namespace

Module load_code_object(const char* image) {
    require(image, INVALID_VALUE, "no image");
    Node metadata = metadata_of(image);
    const Card& owner = card(current_card());
    check_target(metadata["amdhsa.target"].text, owner.architecture);
    Module loaded;
    for (const Node& kernel : metadata["amdhsa.kernels"].items) loaded.functions.push_back(function_of(kernel, owner));
    return loaded;
}

}  // namespace stand_in
