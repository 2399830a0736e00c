// The signatures of CUDA 11 and of CUDA 13, as overloads of CUDA 12's.

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *__exec, cudaGraph_t __graph, cudaGraphNode_t *__culprit,
                                        char *__log, size_t __log_size) {
    if (__culprit) *__culprit = nullptr;
    if (__log && __log_size) *__log = 0;
    return cudaGraphInstantiateWithFlags(__exec, __graph, 0);
}
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t __exec, cudaGraph_t __graph, cudaGraphNode_t *__culprit,
                                       cudaGraphExecUpdateResult *__result) {
    cudaGraphExecUpdateResultInfo __info = {cudaGraphExecUpdateError, nullptr, nullptr};
    cudaError_t __error = cudaGraphExecUpdate(__exec, __graph, &__info);
    if (__culprit) *__culprit = __info.errorNode;
    if (__result) *__result = __info.result;
    return __error;
}

// An edge's data can only let its ends overlap, so every edge here is a plain one.
inline cudaError_t __xl_plain_edges(cudaError_t __error, cudaGraphEdgeData *__data, const size_t *__count) {
    if (!__error && __data) __builtin_memset(__data, 0, *__count * sizeof *__data);
    return __error;
}
inline cudaError_t cudaGraphGetEdges(cudaGraph_t __graph, cudaGraphNode_t *__from, cudaGraphNode_t *__to,
                                     cudaGraphEdgeData *__data, size_t *__count) {
    return __xl_plain_edges(cudaGraphGetEdges(__graph, __from, __to, __count), __data, __count);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                                cudaGraphEdgeData *__data, size_t *__count) {
    return __xl_plain_edges(cudaGraphNodeGetDependencies(__node, __nodes, __count), __data, __count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t __node, cudaGraphNode_t *__nodes,
                                                  cudaGraphEdgeData *__data, size_t *__count) {
    return __xl_plain_edges(cudaGraphNodeGetDependentNodes(__node, __nodes, __count), __data, __count);
}
inline cudaError_t cudaGraphAddDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                            const cudaGraphNode_t *__to, const cudaGraphEdgeData *, size_t __count) {
    return cudaGraphAddDependencies(__graph, __from, __to, __count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t __graph, const cudaGraphNode_t *__from,
                                               const cudaGraphNode_t *__to, const cudaGraphEdgeData *, size_t __count) {
    return cudaGraphRemoveDependencies(__graph, __from, __to, __count);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *__node, cudaGraph_t __graph, const cudaGraphNode_t *__after,
                                    const cudaGraphEdgeData *, size_t __count, cudaGraphNodeParams *__parameters) {
    return cudaGraphAddNode(__node, __graph, __after, __count, __parameters);
}
inline cudaError_t cudaStreamGetCaptureInfo(cudaStream_t __stream, cudaStreamCaptureStatus *__status,
                                            unsigned long long *__id, cudaGraph_t *__graph,
                                            const cudaGraphNode_t **__nodes, const cudaGraphEdgeData **__data,
                                            size_t *__count) {
    if (__data) *__data = nullptr;
    return cudaStreamGetCaptureInfo(__stream, __status, __id, __graph, __nodes, __count);
}
// A template, so that a literal 0 for CUDA 12's count does not match it as well.
template <int = 0>
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t __stream, cudaGraphNode_t *__nodes,
                                                const cudaGraphEdgeData *, size_t __count, unsigned __flags = 0) {
    return cudaStreamUpdateCaptureDependencies(__stream, __nodes, __count, __flags);
}
