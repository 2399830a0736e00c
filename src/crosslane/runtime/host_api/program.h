// The running program: its driver (connection.c) and its device code (modules.c). Any thread may call these.
#pragma once
#include "driver.h"

#define XL_EXPORT __attribute__((visibility("default")))

// Gets crosslane started, without waiting for it.
void xl_begin_connecting(void);

// NULL if there is no device, or in the child of a fork that came after its first use. The reason has been printed.
const struct xl_driver *xl_connect(void);

// Stops dlclose from removing the library that holds this address, and gives its base.
void *xl_keep_loaded(const void *);

// What the program keeps for each __global__ function. It stays in place while its file is loaded.
struct xl_function {
    struct xl_kernel *kernel;
    bool is_hip;
    // What FuncSetAttribute has set, or -1.
    int max_dynamic_shared_bytes, preferred_carveout;
};

// These need a driver. `stub` and `shadow` are the addresses by which host code knows a kernel and a variable.
enum xl_result xl_find_function(const void *stub, struct xl_function **);
enum xl_result xl_find_variable(const void *shadow, void **address, size_t *size);

struct xl_variable {
    void *address;
    size_t size;
    bool is_managed;
};

// Searches the __managed__ variables, and the others whose addresses are known.
bool xl_find_variable_around(const void *, struct xl_variable *);

// Learns the address of every variable of the files that are loaded. It is slow at first.
void xl_locate_variables(void);

// Gives every variable but the __managed__ ones its initial value again, and every function its first attributes.
void xl_reset_modules(void);
