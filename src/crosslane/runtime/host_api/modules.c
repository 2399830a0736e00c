// The program's device code. Each object registers its own before main, and the driver loads it at its first use.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "program.h"

// A kernel or a variable.
struct registered {
    const void *host_address;  // first, as the key of `registry.found`
    struct registered *next;
    struct source_file *file;
    const char *symbol;
    bool is_kernel, is_managed;
    struct xl_function function;
    void *device_address;
    size_t size;
};

struct source_file {
    struct source_file *next;
    const struct xl_image *image;
    void *linked_within;  // the executable or library that holds a relocatable image
    struct registered *symbols;
    struct xl_module *module;
    size_t index;  // among that module's images
    bool is_broken;
};

// What Clang passes for an image.
struct image_wrapper {
    uint32_t magic, version;
    const struct xl_image *image;
};

static struct {
    pthread_mutex_t lock;
    struct source_file *files;  // the latest first
    void *found;                // a search tree of those that have been looked up
} registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *allocate_or_abort(size_t size) {
    void *memory = calloc(1, size + 1);
    if (!memory) abort();
    return memory;
}

static void keep_node(void *node) { (void)node; }

static void forget_lookups(void) {
    tdestroy(registry.found, keep_node);
    registry.found = NULL;
}

static int by_host_address(const void *first, const void *second) {
    uintptr_t a = *(const uintptr_t *)first, b = *(const uintptr_t *)second;
    return (a > b) - (a < b);
}

static void reset_symbol(struct registered *symbol) {
    symbol->function = (struct xl_function){NULL, symbol->file->image->flags & XL_IMAGE_HIP, -1, -1};
    symbol->device_address = NULL;
}

static struct source_file *add_file(const struct image_wrapper *wrapper) {
    struct source_file *file = allocate_or_abort(sizeof *file);
    file->image = wrapper->image;
    if (file->image->flags & XL_IMAGE_RELOCATABLE) file->linked_within = xl_keep_loaded(wrapper);
    xl_begin_connecting();
    return file;
}

static void publish_file(struct source_file *file) {
    pthread_mutex_lock(&registry.lock);
    file->next = registry.files;
    registry.files = file;
    pthread_mutex_unlock(&registry.lock);
}

static struct registered *add_symbol(struct source_file *file, const void *host_address, const char *name) {
    struct registered *symbol = allocate_or_abort(sizeof *symbol);
    *symbol = (struct registered){.host_address = host_address, .next = file->symbols, .file = file, .symbol = name};
    reset_symbol(symbol);
    return file->symbols = symbol;
}

// Clang passes more arguments to some of these, which say nothing new.

XL_EXPORT struct source_file *__cudaRegisterFatBinary(const struct image_wrapper *wrapper) { return add_file(wrapper); }

XL_EXPORT void __cudaRegisterFatBinaryEnd(struct source_file *file) { publish_file(file); }

XL_EXPORT void __xl_register_relocatable(void (*add_symbols)(struct source_file *),
                                         const struct image_wrapper *wrapper) {
    struct source_file *file = add_file(wrapper);
    add_symbols(file);
    publish_file(file);
}

XL_EXPORT int __cudaRegisterFunction(struct source_file *file, const void *stub, const char *name) {
    add_symbol(file, stub, name)->is_kernel = true;
    return 0;
}

XL_EXPORT void __cudaRegisterVar(struct source_file *file, void *shadow, const char *name) {
    add_symbol(file, shadow, name);
}

XL_EXPORT void __xl_register_managed_variable(struct source_file *file, void *shadow, const char *name,
                                              const char *name_again, int is_extern, size_t size) {
    (void)name_again, (void)is_extern;
    struct registered *symbol = add_symbol(file, shadow, name);
    symbol->is_managed = true;
    symbol->size = size;
}

// Nothing is freed: at exit, another thread may still be running one of its kernels.
XL_EXPORT void __cudaUnregisterFatBinary(struct source_file *file) {
    pthread_mutex_lock(&registry.lock);
    struct source_file **link = &registry.files;
    while (*link && *link != file) link = &(*link)->next;
    if (*link) *link = file->next;
    forget_lookups();
    pthread_mutex_unlock(&registry.lock);
}

static bool loads_with(const struct source_file *file, const struct source_file *other) {
    return other == file || (file->linked_within && other->linked_within == file->linked_within);
}

static enum xl_result load_file(struct source_file *file) {
    if (file->module || file->is_broken) return file->module ? XL_OK : XL_BAD_CODE;
    size_t files = 0, symbols = 0;
    for (struct source_file *other = registry.files; other; other = other->next) {
        if (!loads_with(file, other)) continue;
        other->index = files++;
        for (struct registered *symbol = other->symbols; symbol; symbol = symbol->next) symbols += symbol->is_managed;
    }
    const struct xl_image **images = allocate_or_abort(files * sizeof *images);
    struct xl_binding *bindings = allocate_or_abort(symbols * sizeof *bindings), *binding = bindings;
    for (struct source_file *other = registry.files; other; other = other->next) {
        if (!loads_with(file, other)) continue;
        images[other->index] = other->image;
        for (struct registered *symbol = other->symbols; symbol; symbol = symbol->next)
            if (symbol->is_managed)
                *binding++ = (struct xl_binding){other->index, symbol->symbol, (void *)symbol->host_address};
    }
    // A device would go on seeing the pages of a library that is gone, and not those that take their place.
    if (symbols && !xl_connect()->device->shares_host_memory) xl_keep_loaded(file->image);
    struct xl_module *module = NULL;
    enum xl_result result = xl_connect()->load(images, files, bindings, symbols, &module);
    for (struct source_file *other = registry.files; other; other = other->next)
        if (loads_with(file, other)) other->module = module, other->is_broken = result == XL_BAD_CODE;
    free(images);
    free(bindings);
    return result;
}

static struct registered *look_up(const void *host_address) {
    struct registered **known = tfind(&host_address, &registry.found, by_host_address);
    if (known) return *known;
    // Several files may hold one instance of a template. Like the linker, take the first.
    struct registered *found = NULL;
    for (struct source_file *file = registry.files; file; file = file->next)
        for (struct registered *symbol = file->symbols; symbol; symbol = symbol->next)
            if (symbol->host_address == host_address) found = symbol;
    if (found) tsearch(found, &registry.found, by_host_address);
    return found;
}

enum xl_result xl_find_function(const void *stub, struct xl_function **function) {
    pthread_mutex_lock(&registry.lock);
    struct registered *symbol = look_up(stub);
    enum xl_result result = symbol && symbol->is_kernel ? load_file(symbol->file) : XL_NOT_FOUND;
    if (!result) *function = &symbol->function;
    if (!result && !symbol->function.kernel)
        result = xl_connect()->find_kernel(symbol->file->module, symbol->file->index, symbol->symbol,
                                           &symbol->function.kernel);
    pthread_mutex_unlock(&registry.lock);
    return result;
}

static enum xl_result locate_variable(struct registered *symbol) {
    if (symbol->device_address) return XL_OK;
    const struct source_file *file = symbol->file;
    return xl_connect()->find_variable(file->module, file->index, symbol->symbol, &symbol->device_address,
                                       &symbol->size);
}

enum xl_result xl_find_variable(const void *shadow, void **address, size_t *size) {
    pthread_mutex_lock(&registry.lock);
    struct registered *symbol = look_up(shadow);
    enum xl_result result = symbol && !symbol->is_kernel ? load_file(symbol->file) : XL_NOT_FOUND;
    if (!result) result = locate_variable(symbol);
    if (!result) *address = symbol->device_address, *size = symbol->size;
    pthread_mutex_unlock(&registry.lock);
    return result;
}

bool xl_find_variable_around(const void *pointer, struct xl_variable *variable) {
    bool found = false;
    pthread_mutex_lock(&registry.lock);
    for (struct source_file *file = registry.files; file && !found; file = file->next) {
        for (struct registered *symbol = file->symbols; symbol && !found; symbol = symbol->next) {
            void *address = symbol->is_managed ? (void *)symbol->host_address : symbol->device_address;
            found = address && (uintptr_t)pointer - (uintptr_t)address < symbol->size;
            if (found) *variable = (struct xl_variable){address, symbol->size, symbol->is_managed};
        }
    }
    pthread_mutex_unlock(&registry.lock);
    return found;
}

void xl_locate_variables(void) {
    pthread_mutex_lock(&registry.lock);
    for (struct source_file *file = registry.files; file; file = file->next)
        for (struct registered *symbol = file->symbols; symbol; symbol = symbol->next)
            if (file->module && !symbol->is_kernel) locate_variable(symbol);
    pthread_mutex_unlock(&registry.lock);
}

void xl_reset_modules(void) {
    pthread_mutex_lock(&registry.lock);
    for (struct source_file *file = registry.files; file; file = file->next) {
        if (file->module && file->index == 0) xl_connect()->unload(file->module);
        file->module = NULL;
        for (struct registered *symbol = file->symbols; symbol; symbol = symbol->next) reset_symbol(symbol);
    }
    pthread_mutex_unlock(&registry.lock);
}
