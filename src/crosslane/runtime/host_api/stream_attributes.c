// What a program can learn about a stream, and the hints that streams and kernel nodes keep for it.
#include "api.h"

static status read_hint(const struct hints *hints, cudaLaunchAttributeID attribute, cudaLaunchAttributeValue *value) {
    VALID(value);
    switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow: value->accessPolicyWindow = hints->window; break;
    case cudaLaunchAttributeSynchronizationPolicy: value->syncPolicy = hints->policy; break;
    case cudaLaunchAttributePriority: value->priority = hints->priority; break;
    default: return noted(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}

static status write_hint(struct hints *hints, cudaLaunchAttributeID attribute, const cudaLaunchAttributeValue *value) {
    VALID(value);
    switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow:
        VALID(value->accessPolicyWindow.hitRatio >= 0 && value->accessPolicyWindow.hitRatio <= 1);
        VALID(value->accessPolicyWindow.missProp != cudaAccessPropertyPersisting);
        hints->window = value->accessPolicyWindow;
        break;
    case cudaLaunchAttributeSynchronizationPolicy:
        VALID(value->syncPolicy >= cudaSyncPolicyAuto && value->syncPolicy <= cudaSyncPolicyBlockingSync);
        hints->policy = value->syncPolicy;
        break;
    case cudaLaunchAttributePriority:
        hints->priority = GREATER(GREATEST_PRIORITY, LESSER(value->priority, LEAST_PRIORITY));
        break;
    default: return noted(cudaErrorInvalidValue);
    }
    return cudaSuccess;
}

API cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue *value) {
    TRY(resolve_stream(&stream));
    LOCKED;
    return read_hint(&stream->hints, attribute, value);
}
ALSO_HIP(StreamGetAttribute);

API cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue *value) {
    TRY(resolve_stream(&stream));
    LOCKED;
    return write_hint(&stream->hints, attribute, value);
}
ALSO_HIP(StreamSetAttribute);

API cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    TRY(resolve_stream(&to) ?: resolve_stream(&from));
    LOCKED;
    to->hints = from->hints;
    return cudaSuccess;
}
ALSO_HIP(StreamCopyAttributes);

API cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    VALID(priority);
    TRY(resolve_stream(&stream));
    LOCKED;
    *priority = stream->hints.priority;
    return cudaSuccess;
}
ALSO_HIP(StreamGetPriority);

API cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    VALID(flags);
    TRY(resolve_stream(&stream));
    *flags = stream->flags;
    return cudaSuccess;
}
ALSO_HIP(StreamGetFlags);

API cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    VALID(id);
    TRY(resolve_stream(&stream));
    *id = stream->handle.id;
    return cudaSuccess;
}
ALSO_HIP(StreamGetId);

API cudaStreamGetDevice(cudaStream_t stream, int *device) {
    TRY(resolve_stream(&stream));
    return cudaGetDevice(device);
}
ALSO_HIP(StreamGetDevice);

XL_EXPORT int hipGetStreamDeviceId(hipStream_t stream) {
    int device = -1;
    hipStreamGetDevice(stream, &device);
    return device;
}
