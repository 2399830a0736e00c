// Getting a product's plan and its kernels, once, and launching them as any others.
#include "blas.h"

// Of the host API. The last three are what a compiled file registers its kernels with.
cudaError_t __xl_plan_product(const struct xl_product *, struct xl_product_plan **);
void *__cudaRegisterFatBinary(const void *wrapper);
int __cudaRegisterFunction(void *file, const void *stub, const char *symbol);
void __cudaRegisterFatBinaryEnd(void *file);

// The first answer that brought an image. It stays, and the symbols in its steps stand for their kernels.
struct registered_plan {
    const struct xl_product_plan *answer;
    struct registered_plan *next;
};

struct plan {
    struct xl_product_plan launches;
    const struct xl_product_plan *kernels;
};

enum { REMEMBERED = 256 };
static struct {
    pthread_mutex_t lock;
    struct registered_plan *registered;
    size_t count;  // the oldest are replaced
    struct xl_product products[REMEMBERED];
    struct plan plans[REMEMBERED];
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct xl_image *image_of(const struct xl_product_plan *answer) { return (const void *)(answer + 1); }

// It takes the answer over.
static const struct xl_product_plan *kernels_of(struct xl_product_plan *answer) {
    const struct xl_image *image = image_of(answer);
    for (struct registered_plan *one = known.registered; one; one = one->next)
        if (image_of(one->answer)->size == image->size && !memcmp(image_of(one->answer), image, image->size))
            return free(answer), one->answer;
    struct registered_plan *added = malloc(sizeof *added);
    if (!added) return free(answer), NULL;
    *added = (struct registered_plan){answer, known.registered};
    known.registered = added;
    struct { uint32_t magic, version; const struct xl_image *image; } wrapper = {.image = image};
    void *file = __cudaRegisterFatBinary(&wrapper);
    for (uint32_t i = 0; i < answer->step_count; i++)
        __cudaRegisterFunction(file, answer->steps[i].symbol, answer->steps[i].symbol);
    __cudaRegisterFatBinaryEnd(file);
    return answer;
}

static cudaError_t find_plan(const struct xl_product *product, struct plan *plan) {
    for (size_t i = 0; i < known.count && i < REMEMBERED; i++)
        if (!memcmp(&known.products[i], product, sizeof *product)) return *plan = known.plans[i], cudaSuccess;
    struct xl_product_plan *answer;
    cudaError_t error = __xl_plan_product(product, &answer);
    if (error) return error;
    plan->launches = *answer;
    if (!(plan->kernels = kernels_of(answer))) return cudaErrorMemoryAllocation;
    known.products[known.count % REMEMBERED] = *product;
    known.plans[known.count++ % REMEMBERED] = *plan;
    return cudaSuccess;
}

static cudaError_t launch_steps(struct plan *plan, struct operand operands[4], const void *alpha, const void *beta,
                                unsigned count, cudaStream_t stream) {
    void *arguments[10 + XL_MAX_STEP_NUMBERS] = {[8] = (void *)alpha, (void *)beta};
    for (int i = 0; i < 4; i++) arguments[i] = &operands[i].start, arguments[4 + i] = &operands[i].stride;
    cudaError_t error = cudaSuccess;
    for (uint32_t n = 0; n < plan->launches.step_count && !error; n++) {
        struct xl_product_step *step = &plan->launches.steps[n];
        for (int i = 0; i < XL_MAX_STEP_NUMBERS; i++) arguments[10 + i] = &step->numbers[i];
        dim3 grid = {step->grid[0], step->grid[1], count}, block = {step->block[0], step->block[1], step->block[2]};
        error = cudaLaunchKernel(plan->kernels->steps[n].symbol, grid, block, arguments, 0, stream);
    }
    return error;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static cudaError_t run_products(const struct handle *handle, const struct xl_product *product,
                                const struct batch *batch) {
    struct plan plan;
    pthread_mutex_lock(&known.lock);
    cudaError_t error = find_plan(product, &plan);
    pthread_mutex_unlock(&known.lock);
    if (error) return error;

    size_t each = plan.launches.workspace_bytes, at_once = least(plan.launches.most_at_once, batch->count);
    void *workspace = each ? handle->workspace : NULL;
    bool allocates = each > handle->workspace_bytes;
    if (allocates && (error = cudaMallocFromPoolAsync(&workspace, each * at_once, handle->pool, handle->stream)))
        return error;
    if (each && !allocates) at_once = least(at_once, handle->workspace_bytes / each);

    bool are_on_device = product->flags & XL_SCALARS_ON_DEVICE;
    const void *alpha = are_on_device ? &batch->alpha : batch->alpha, *beta = are_on_device ? &batch->beta : batch->beta;
    struct operand operands[] = {batch->a, batch->b, batch->c, {workspace, each}};
    for (size_t done = 0; done < (size_t)batch->count && !error; done += at_once) {
        error = launch_steps(&plan, operands, alpha, beta, least(at_once, batch->count - done), handle->stream);
        for (int i = 0; i < 3; i++) operands[i].start = (void *)((uintptr_t)operands[i].start + at_once * operands[i].stride);
    }
    if (allocates) cudaFreeAsync(workspace, handle->stream);
    return error;
}
