// Uses two generated files as a program would. It prints what the test compares.
#include <cstdio>
#include <thread>

#define CROSSLANE_DECLARATIONS_ONLY
#include "names.cpp"
#include "second.cpp"

using namespace odd_names_kernels;

static void show(const crosslane::Status& status) { std::printf("%d %s\n", status.code, status.message.c_str()); }

static void must(const crosslane::Status& status) {
    if (!status.ok()) show(status);
}

static const float early = variables_2().table[0];  // before the generated file's own static constructors

int main() {
    const int six = 6;
    Record records[2] = {{1, 2, {{0, 0}, {3, 0}}, {0, 0, 4}, {5}, &six, {0x4700}}, {}};
    records[1].place.y = 14;
    struct Node { Node* next; int value; } last{nullptr, 15}, first{&last, 0};
    double fields[15];
    must(layouts(1, 1, 0, fields, records[0], {0, 8}, {7, -10, true, 12}, {13}, records, &first));
    for (double field : fields) std::printf("%g ", field);

    int out[32] = {};
    must(load(1, 1, 0, out, 1, 2, 4, 8, 16, {32}, 64));
    must(gr_u00f6_u00df_e(1, 1, 0, out + 1));
    must(twice(1, 1, 0, out + 2, 1.0f));
    must(twice(1, 1, 0, out + 3, std::int64_t(1)));
    must(twice_2(1, 1, 0, out + 4, 1));
    must(outer_fill_int_m5(1, 1, 0, out + 5));
    std::printf("\n%d %d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4], out[5]);

    float read = 0;
    variables_2().table[1] = 9;
    crosslane::settings.threads = 1;
    must(variables(3, 5, 0, &read));
    std::printf("%g %g %u\n", early, read, variables_2().outer_u8);
    crosslane::settings.threads = 3;

    show(checked(100, {2, 2}, 0, 77));
    show(checked(100, {2, 2}, 0, -1));
    show(checked({(1ull << 32) + 1, six}, 1, 0, -1));
    show(checked(1, {1, 1, 65}, 0, -1));
    show(checked(1, 65, 0, -1));
    show(checked(1, 1, 227 * 1024, -1));
    show(other::load(1, 32, 0, out));

    int* memory = nullptr;
    std::thread beside([&] { must(allocate(1, 1, 0, &memory)); });
    must(other::load(1, {8, 4}, 0, out));
    beside.join();
    must(other::release(1, {8, 4}, 0, memory, out));
    std::printf("%d %d %d\n", out[0], out[8], out[31]);
}
