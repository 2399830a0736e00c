// Device code: its variables, its kernels, and their executables, each asked for once.
#include "cpu_driver.h"

enum { VARIABLES_MARGIN = 4096 };

struct xl_module {
    uint64_t number;
    char *variables;
    struct kernel *_Atomic kernels;
};

struct kernel {
    struct xl_kernel described;
    struct kernel *next;
    uint64_t number;
    char *answer;  // which holds the parameters
    pthread_mutex_t compiling;
    struct executable *_Atomic executables;
    _Atomic int64_t static_shared_bytes;  // -1 until it is known
};

static enum xl_result place_variables(struct xl_module *module, const struct xl_binding *bindings, size_t count) {
    struct message message = request("place");
    put_number(&message, module->number);
    put_number(&message, (uintptr_t)module->variables + VARIABLES_MARGIN);
    for (const struct xl_binding *binding = bindings; binding < bindings + count; binding++) {
        put_number(&message, binding->image);
        put_bytes(&message, binding->symbol, strlen(binding->symbol));
        put_number(&message, (uintptr_t)binding->address);
    }
    enum xl_result result = ask(&message);
    if (result) return result;
    while (message.read < message.size) {
        size_t size;
        void *address = (void *)take_number(&message);
        const void *initial = take_bytes(&message, &size);
        memcpy(address, initial, size);
    }
    free(message.bytes);
    return XL_OK;
}

enum xl_result load(const struct xl_image *const *images, size_t count, const struct xl_binding *bindings,
                    size_t binding_count, struct xl_module **loaded) {
    struct message message = request("load");
    for (size_t i = 0; i < count; i++) put_bytes(&message, images[i], images[i]->size);
    enum xl_result result = ask(&message);
    if (result) return result;
    uint64_t number = take_number(&message), size = take_number(&message);
    free(message.bytes);
    struct xl_module *module = calloc(1, sizeof *module);
    if (!module) return XL_NO_MEMORY;
    module->number = number;
    module->variables = calloc(1, size + 2 * VARIABLES_MARGIN);
    result = !module->variables ? XL_NO_MEMORY : size ? place_variables(module, bindings, binding_count) : XL_OK;
    if (result)
        unload(module);
    else
        *loaded = module;
    return result;
}

void unload(struct xl_module *module) {
    for (struct kernel *kernel; (kernel = module->kernels); free(kernel)) {
        module->kernels = kernel->next;
        for (struct executable *executable; (executable = kernel->executables); free(executable)) {
            kernel->executables = executable->next;
            if (executable->library) dlclose(executable->library);
            free(executable->answer);
        }
        free(kernel->answer);
    }
    free(module->variables);
    free(module);
}

static struct message request_symbol(const char *name, struct xl_module *module, size_t image, const char *symbol) {
    struct message message = request(name);
    put_number(&message, module->number);
    put_number(&message, image);
    put_bytes(&message, symbol, strlen(symbol));
    return message;
}

enum xl_result find_variable(struct xl_module *module, size_t image, const char *symbol, void **address, size_t *size) {
    struct message message = request_symbol("variable", module, image, symbol);
    enum xl_result result = ask(&message);
    if (result) return result;
    *address = (void *)take_number(&message);
    *size = take_number(&message);
    free(message.bytes);
    return XL_OK;
}

enum xl_result find_kernel(struct xl_module *module, size_t image, const char *symbol, struct xl_kernel **found) {
    struct message message = request_symbol("kernel", module, image, symbol);
    enum xl_result result = ask(&message);
    if (result) return result;
    struct kernel *kernel = malloc(sizeof *kernel);
    if (!kernel) return free(message.bytes), XL_NO_MEMORY;
    *kernel = (struct kernel){
        .answer = message.bytes, .compiling = PTHREAD_MUTEX_INITIALIZER, .static_shared_bytes = -1};
    size_t size;
    kernel->number = take_number(&message);
    kernel->described.max_threads = take_number(&message);
    kernel->described.packed_size = take_number(&message);
    kernel->described.parameters = take_bytes(&message, &size);
    kernel->described.parameter_count = size / sizeof(struct xl_parameter);
    while (!atomic_compare_exchange_weak(&module->kernels, &kernel->next, kernel)) {}
    *found = &kernel->described;
    return XL_OK;
}

enum xl_result static_shared_bytes(struct xl_kernel *described, uint32_t *bytes) {
    struct kernel *kernel = (struct kernel *)described;
    if (kernel->static_shared_bytes < 0) {
        struct message message = request("static_shared_bytes");
        put_number(&message, kernel->number);
        enum xl_result result = ask(&message);
        if (result) return result;
        kernel->static_shared_bytes = take_number(&message);
        free(message.bytes);
    }
    *bytes = kernel->static_shared_bytes;
    return XL_OK;
}

static enum xl_result fetch_executable(const struct kernel *kernel, struct executable *executable) {
    struct message message = request("executable");
    put_number(&message, kernel->number);
    put_bytes(&message, executable->block, sizeof executable->block);
    put_number(&message, executable->huge_grid);
    enum xl_result result = ask(&message);
    if (result) return result;
    executable->answer = message.bytes;
    executable->number = take_number(&message);
    executable->static_shared_bytes = take_number(&message);
    memcpy(&executable->launch, take_bytes(&message, NULL), sizeof executable->launch);
    executable->launch.context.variables = (void **)take_bytes(&message, NULL);
    size_t size;
    const void *code = take_bytes(&message, &size);
    if (!(executable->library = load_code(code, size))) return XL_BAD_CODE;
    executable->launch.entry = dlsym(executable->library, take_bytes(&message, NULL));
    return XL_OK;
}

static struct executable *known_executable(struct kernel *kernel, const uint32_t block[3], bool huge_grid) {
    struct executable *one = kernel->executables;
    while (one && (memcmp(one->block, block, sizeof one->block) || one->huge_grid != huge_grid)) one = one->next;
    return one;
}

// One that fails to compile is kept too, so that the reason is given once.
const struct executable *executable_for(struct xl_kernel *described, const struct xl_geometry *geometry) {
    struct kernel *kernel = (struct kernel *)described;
    const uint32_t *block = geometry->block;
    bool huge_grid = (uint64_t)geometry->grid[0] * block[0] > ordinary_grid_threads;
    struct executable *executable = known_executable(kernel, block, huge_grid);
    if (executable) return executable;
    pthread_mutex_lock(&kernel->compiling);
    if (!(executable = known_executable(kernel, block, huge_grid)) && (executable = malloc(sizeof *executable))) {
        *executable = (struct executable){
            .next = kernel->executables, .block = {block[0], block[1], block[2]}, .huge_grid = huge_grid};
        executable->result = fetch_executable(kernel, executable);
        kernel->executables = executable;
    }
    pthread_mutex_unlock(&kernel->compiling);
    return executable;
}
