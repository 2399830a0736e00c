typedef cudaGraphNode_t Node;

struct Graph {
    cudaGraph_t handle = nullptr;
    Graph() { OK(cudaGraphCreate(&handle, 0)); }
    explicit Graph(cudaGraph_t made) : handle(made) {}
    Graph(const Graph &) = delete;
    ~Graph() { OK(cudaGraphDestroy(handle)); }
    operator cudaGraph_t() const { return handle; }
    size_t size() const {
        size_t count = -1;
        OK(cudaGraphGetNodes(handle, nullptr, &count));
        return count;
    }
};

struct Executable {
    cudaGraphExec_t handle = nullptr;
    explicit Executable(cudaGraph_t graph, int flags = 0) { OK(cudaGraphInstantiateWithFlags(&handle, graph, flags)); }
    ~Executable() { OK(cudaGraphExecDestroy(handle)); }
    operator cudaGraphExec_t() const { return handle; }
    void run() const {
        OK(cudaGraphLaunch(handle, 0));
        OK(cudaStreamSynchronize(0));
    }
};

struct Appending : cudaKernelNodeParams {
    int *number, digit;
    void *arguments[2] = {&number, &digit};
    Appending(int *number, int digit) : cudaKernelNodeParams(), number(number), digit(digit) {
        func = (void *)append;
        kernelParams = arguments;
    }
};

static Node add_append(cudaGraph_t graph, int *number, int digit, std::vector<Node> after = {}) {
    Node node = nullptr;
    Appending kernel(number, digit);
    OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &kernel));
    return node;
}

// The digits that one launch appends.
static int spelt_by(const Executable &executable, Device<> &number) {
    OK(cudaMemset(number, 0, 4));
    executable.run();
    return number.first();
}

CHECK(edges_decide_the_order_of_nodes) {
    Device<> number;
    Graph graph, other;
    Node c = add_append(graph, number, 3), b = add_append(graph, number, 2), a = add_append(graph, number, 1), end;
    Node from[] = {a, b}, to[] = {b, c}, found[3], found_to[3];
    OK(cudaGraphAddDependencies(graph, from, to, 2));
    OK(cudaGraphAddEmptyNode(&end, graph, to, 2));
    THAT(spelt_by(Executable(graph), number) == 123 && graph.size() == 4);

    size_t count = 3;
    cudaGraphNodeType type;
    OK(cudaGraphGetRootNodes(graph, found, &count));
    THAT(count == 1 && found[0] == a && !found[1]);
    OK(cudaGraphNodeGetDependencies(end, found, &(count = 3)));
    THAT(count == 2 && found[0] == b && found[1] == c);
    OK(cudaGraphNodeGetDependentNodes(a, found, &(count = 1)));
    THAT(count == 1 && found[0] == b);
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, &count));
    THAT(count == 4);
    OK(cudaGraphGetEdges(graph, found, found_to, &(count = 1)));
    OK(cudaGraphNodeGetType(end, &type));
    THAT(found[0] == b && found_to[0] == c && type == cudaGraphNodeTypeEmpty);

    cudaGraphExec_t executable;
    OK(cudaGraphAddDependencies(graph, &c, &a, 1));
    INVALID(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(cudaGraphRemoveDependencies(graph, &a, &b, 1));
    THAT(spelt_by(Executable(graph), number) == 231);
    OK(cudaGraphDestroyNode(b));
    THAT(spelt_by(Executable(graph), number) == 31);

    Node twice[] = {a, a};
    INVALID(cudaGraphDestroyNode(b));
    INVALID(cudaGraphAddDependencies(graph, &c, &a, 1));
    INVALID(cudaGraphAddDependencies(graph, &a, &a, 1));
    INVALID(cudaGraphRemoveDependencies(graph, &a, &c, 1));
    INVALID(cudaGraphAddEmptyNode(&end, other, &a, 1));
    INVALID(cudaGraphAddEmptyNode(&end, graph, twice, 2));
    INVALID(cudaGraphGetNodes(nullptr, found, &count));
    INVALID(cudaGraphGetRootNodes(graph, found, nullptr));
    INVALID(cudaGraphGetEdges(graph, found, nullptr, &count));
    INVALID(cudaGraphNodeGetDependencies(nullptr, found, &count));
    INVALID(cudaGraphNodeGetDependentNodes(a, found, nullptr));
    INVALID(cudaGraphNodeGetType(nullptr, &type));
    INVALID(cudaGraphCreate(&other.handle, 1));
    INVALID(cudaGraphDestroy(nullptr));
#ifndef __HIPCC__
    cudaGraphEdgeData edge = {1};
    OK(cudaGraphAddDependencies(graph, &a, &end, nullptr, 1));
    OK(cudaGraphNodeGetDependentNodes(a, found, &edge, &(count = 1)));
    THAT(found[0] == end && edge.from_port == 0);
#endif
}

CHECK(clones_and_executables_are_independent_of_their_graph) {
    Device<> number;
    cudaGraph_t graph, copy;
    OK(cudaGraphCreate(&graph, 0));
    Node node = add_append(graph, number, 1), twin;
    OK(cudaGraphClone(&copy, graph));
    Graph clone(copy);
    Executable before(graph);
    OK(cudaGraphNodeFindInClone(&twin, node, clone));
    Appending two(number, 2);
    OK(cudaGraphKernelNodeSetParams(twin, &two));
    INVALID(cudaGraphNodeFindInClone(&twin, add_append(graph, number, 3), clone));
    OK(cudaGraphDestroy(graph));
    THAT(spelt_by(before, number) == 1 && spelt_by(Executable(clone), number) == 2);
    INVALID(cudaGraphClone(&copy, nullptr));
}

CHECK(kernel_nodes) {
    Device<> number;
    Graph graph;
    Node first = add_append(graph, number, 1), second = add_append(graph, number, 2, {first}), node;
    Executable executable(graph);
    cudaKernelNodeParams got;
    OK(cudaGraphKernelNodeGetParams(second, &got));
    THAT(got.func == (void *)append && got.blockDim.x == 1 && *(int *)got.kernelParams[1] == 2);
    OK(cudaGraphKernelNodeSetParams(second, &got));
    Appending seven(number, 7);
    OK(cudaGraphExecKernelNodeSetParams(executable, first, &seven));
    THAT(spelt_by(executable, number) == 72 && spelt_by(Executable(graph), number) == 12);

    unsigned is_enabled;
    OK(cudaGraphNodeSetEnabled(executable, second, 0));
    OK(cudaGraphNodeGetEnabled(executable, second, &is_enabled));
    THAT(!is_enabled && spelt_by(executable, number) == 7);

    cudaKernelNodeAttrValue value = {};
    value.cooperative = 1;
    OK(cudaGraphKernelNodeSetAttribute(first, cudaKernelNodeAttributeCooperative, &value));
    OK(cudaGraphKernelNodeCopyAttributes(BY_VENDOR(second, first), BY_VENDOR(first, second)));
    OK(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributeCooperative, &(value = {})));
    THAT(value.cooperative == 1);

    OK(cudaGraphAddEmptyNode(&node, graph, nullptr, 0));
    INVALID(cudaGraphKernelNodeGetParams(node, &got));
    INVALID(cudaGraphKernelNodeSetParams(node, &seven));
    INVALID(cudaGraphExecKernelNodeSetParams(executable, node, &seven));
    INVALID(cudaGraphNodeSetEnabled(executable, node, 0));
    INVALID(cudaGraphNodeGetEnabled(nullptr, first, &is_enabled));
    INVALID(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
    INVALID(cudaGraphKernelNodeGetAttribute(first, cudaLaunchAttributeIgnore, &value));
    INVALID(cudaGraphKernelNodeCopyAttributes(first, node));
    seven.func = nullptr;
    FAILS(InvalidDeviceFunction, cudaGraphAddKernelNode(&node, graph, nullptr, 0, &seven));
}

CHECK(copy_nodes) {
    Device<> result(1);
    Ints values = {10, 20, 30, 40};
    Graph graph;
    Node in, out, linear, boxed;
    int back = 0;
    auto to_device = cudaMemcpyHostToDevice, within = cudaMemcpyDeviceToDevice, to_host = cudaMemcpyDeviceToHost;
    OK(cudaGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, table, &values[0], 4, 4, to_device));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, result, table, 4, 4, within));
    OK(cudaGraphAddMemcpyNode1D(&linear, graph, &out, 1, &back, result, 4, to_host));
    Executable(graph).run();
    THAT(back == 10);
    OK(cudaGraphMemcpyNodeSetParamsToSymbol(in, table, &values[1], 4, 8, to_device));
    OK(cudaGraphMemcpyNodeSetParamsFromSymbol(out, result, table, 4, 8, within));
    OK(cudaGraphMemcpyNodeSetParams1D(linear, &values[0], result, 4, to_host));
    Executable executable(graph);
    executable.run();
    THAT(values[0] == 20);
    OK(cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, in, table, &values[2], 4, 0, to_device));
    OK(cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, out, result, table, 4, 0, within));
    OK(cudaGraphExecMemcpyNodeSetParams1D(executable, linear, &back, result, 4, to_host));
    executable.run();
    THAT(back == 30);

    Graph boxes;
    cudaMemcpy3DParms copy;
    OK(cudaGraphMemcpyNodeGetParams(linear, &copy));
    THAT(copy.extent.width == 4 && copy.srcPtr.ptr == result.at && copy.kind == to_host);
    OK(cudaGraphAddMemcpyNode(&boxed, boxes, nullptr, 0, &copy));
    copy.dstPtr.ptr = &values[1];
    OK(cudaGraphMemcpyNodeSetParams(boxed, &copy));
    Executable boxing(boxes);
    boxing.run();
    copy.dstPtr.ptr = &values[3];
    OK(cudaGraphExecMemcpyNodeSetParams(boxing, boxed, &copy));
    boxing.run();
    THAT(values == Ints{20, 30, 30, 30});

    INVALID(cudaGraphAddMemcpyNode(&boxed, boxes, nullptr, 0, nullptr));
    INVALID(cudaGraphAddMemcpyNode1D(&linear, graph, nullptr, 0, &back, result, 8, to_host));
    FAILS(InvalidSymbol, cudaGraphAddMemcpyNodeToSymbol(&in, graph, nullptr, 0, back, &back, 4, 0, to_device));
    INVALID(cudaGraphMemcpyNodeSetParamsFromSymbol(out, result, table, 4, 16, within));
    INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, linear, result, &back, 4, to_device));
    INVALID(cudaGraphMemcpyNodeGetParams(nullptr, &copy));
}

CHECK(fill_and_host_nodes) {
    Device<> memory;
    Graph graph;
    Node fill_node, host_node;
    int calls[3] = {};
    cudaMemsetParams fill = {};
    fill.dst = memory, fill.value = 70000, fill.elementSize = 4, fill.width = 1, fill.height = 2, fill.pitch = 8;
    cudaHostNodeParams host = {count_call, &calls[0]};
    OK(cudaGraphAddMemsetNode(&fill_node, graph, nullptr, 0, &fill));
    OK(cudaGraphAddHostNode(&host_node, graph, &fill_node, 1, &host));
    Executable executable(graph);
    executable.run();
    THAT(memory.all() == Ints{70000, 0, 70000, 0});

    OK(cudaGraphMemsetNodeGetParams(fill_node, &(fill = {})));
    OK(cudaGraphHostNodeGetParams(host_node, &(host = {})));
    fill.dst = memory + 1, host.userData = &calls[1];
    OK(cudaGraphExecMemsetNodeSetParams(executable, fill_node, &fill));
    OK(cudaGraphExecHostNodeSetParams(executable, host_node, &host));
    executable.run();
    fill.value = 5, fill.height = 1, host.userData = &calls[2];
    OK(cudaGraphMemsetNodeSetParams(fill_node, &fill));
    OK(cudaGraphHostNodeSetParams(host_node, &host));
    Executable(graph).run();
    THAT(memory.all() == Ints{70000, 5, 70000, 70000} && calls[0] == 1 && calls[1] == 1 && calls[2] == 1);

    INVALID(cudaGraphMemsetNodeGetParams(host_node, &fill));
    INVALID(cudaGraphHostNodeGetParams(fill_node, &host));
    INVALID(cudaGraphExecHostNodeSetParams(executable, fill_node, &host));
    fill.elementSize = 3, host.fn = nullptr;
    INVALID(cudaGraphAddMemsetNode(&fill_node, graph, nullptr, 0, &fill));
    INVALID(cudaGraphHostNodeSetParams(host_node, &host));
}

CHECK(child_graphs) {
    Device<> number;
    Graph parent, child, replacement, empty;
    add_append(child, number, 2);
    add_append(replacement, number, 8);
    Node first = add_append(parent, number, 1), holder, inner;
    OK(cudaGraphAddChildGraphNode(&holder, parent, &first, 1, child));
    add_append(parent, number, 3, {holder});
    add_append(child, number, 9);
    Executable executable(parent);
    THAT(spelt_by(executable, number) == 123);
    OK(cudaGraphExecChildGraphNodeSetParams(executable, holder, replacement));
    THAT(spelt_by(executable, number) == 183);

    cudaGraph_t embedded;
    size_t count = 1;
    Appending five(number, 5);
    OK(cudaGraphChildGraphNodeGetGraph(holder, &embedded));
    OK(cudaGraphGetNodes(embedded, &inner, &count));
    OK(cudaGraphExecKernelNodeSetParams(executable, inner, &five));
    THAT(spelt_by(executable, number) == 153);
    INVALID(cudaGraphDestroy(embedded));
    INVALID(cudaGraphExecChildGraphNodeSetParams(executable, holder, empty));
    INVALID(cudaGraphChildGraphNodeGetGraph(first, &embedded));
    INVALID(cudaGraphAddChildGraphNode(&holder, parent, nullptr, 0, nullptr));

    OK(cudaGraphDebugDotPrint(parent, "graph.dot", cudaGraphDebugDotFlagsVerbose));
    std::stringstream text;
    text << std::ifstream("graph.dot").rdbuf();
    int edges = 0, kernels = 0;
    for (std::string line; getline(text, line);)
        edges += !!strstr(&line[0], "->"), kernels += !!strstr(&line[0], "KERNEL");
    THAT(edges == 2 && kernels == 3);
    FAILS(OperatingSystem, cudaGraphDebugDotPrint(parent, "", 0));
}

CHECK(event_nodes_order_graphs_in_different_streams) {
    Device<> number;
    Stream first(cudaStreamNonBlocking), second(cudaStreamNonBlocking);
    Event a, b, c;
    Graph before, after;
    Node kernel = add_append(before, number, 1), record, wait;
    OK(cudaGraphAddEventRecordNode(&record, before, &kernel, 1, a));
    OK(cudaGraphAddEventWaitNode(&wait, after, nullptr, 0, a));
    add_append(after, number, 2, {wait});
    cudaEvent_t recorded, awaited;
    OK(cudaGraphEventRecordNodeSetEvent(record, b));
    OK(cudaGraphEventWaitNodeSetEvent(wait, c));
    OK(cudaGraphEventRecordNodeGetEvent(record, &recorded));
    OK(cudaGraphEventWaitNodeGetEvent(wait, &awaited));
    THAT(recorded == b && awaited == c);
    Executable recording(before), waiting(after);
    OK(cudaGraphExecEventRecordNodeSetEvent(recording, record, a));
    OK(cudaGraphExecEventWaitNodeSetEvent(waiting, wait, a));
    OK(cudaGraphLaunch(recording, first));
    OK(cudaGraphLaunch(waiting, second));
    OK(cudaStreamSynchronize(second));
    THAT(number.first() == 12);
    INVALID(cudaGraphEventRecordNodeGetEvent(wait, &recorded));
    INVALID(cudaGraphEventWaitNodeSetEvent(record, a));
    INVALID(cudaGraphExecEventWaitNodeSetEvent(recording, wait, a));
    INVALID(cudaGraphAddEventRecordNode(&record, before, nullptr, 0, nullptr));
}

CHECK(launches_of_one_executable_run_in_turn) {
    Device<> number;
    Stream first(cudaStreamNonBlocking), second(cudaStreamNonBlocking);
    Graph graph;
    Node node = add_append(graph, number, 1);
    cudaGraphExec_t executable;
    cudaGraphInstantiateParams how = {};
    how.flags = cudaGraphInstantiateFlagUseNodePriority;
    unsigned long long flags;
    OK(cudaGraphInstantiateWithParams(&executable, graph, &how));
    OK(cudaGraphExecGetFlags(executable, &flags));
    THAT(flags == how.flags && how.result_out == cudaGraphInstantiateSuccess);
    Appending two(number, 2);
    OK(cudaGraphUpload(executable, first));
    OK(cudaGraphLaunch(executable, first));
    OK(cudaGraphExecKernelNodeSetParams(executable, node, &two));
    OK(cudaGraphLaunch(executable, second));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaStreamSynchronize(second));
    THAT(number.first() == 12);
    INVALID(cudaGraphLaunch(executable, first));
    INVALID(cudaGraphUpload(executable, first));
    INVALID(cudaGraphExecGetFlags(executable, &flags));
    INVALID(cudaGraphExecDestroy(executable));
    INVALID(cudaGraphInstantiate(nullptr, graph));
    INVALID(cudaGraphInstantiateWithParams(&executable, graph, nullptr));
}

CHECK(an_executable_takes_the_parameters_of_a_like_graph) {
    Device<> number;
    Graph graph, alike, unordered, shorter, retyped;
    add_append(graph, number, 2, {add_append(graph, number, 1)});
    add_append(alike, number, 4, {add_append(alike, number, 3)});
    add_append(unordered, number, 5);
    Node loose = add_append(unordered, number, 6), first = add_append(retyped, number, 7), empty, culprit;
    OK(cudaGraphAddEmptyNode(&empty, retyped, &first, 1));
    Executable executable(graph);
    cudaGraphExecUpdateResult result;
    OK(cudaGraphExecUpdate(executable, alike, &culprit, &result));
    THAT(result == cudaGraphExecUpdateSuccess);
    FAILS(GraphExecUpdateFailure, cudaGraphExecUpdate(executable, shorter, &culprit, &result));
    THAT(result == cudaGraphExecUpdateErrorTopologyChanged && !culprit);
    FAILS(GraphExecUpdateFailure, cudaGraphExecUpdate(executable, unordered, &culprit, &result));
    THAT(result == cudaGraphExecUpdateErrorTopologyChanged && culprit == loose);
    FAILS(GraphExecUpdateFailure, cudaGraphExecUpdate(executable, retyped, &culprit, &result));
    THAT(result == cudaGraphExecUpdateErrorNodeTypeChanged && culprit == empty);
    THAT(spelt_by(executable, number) == 34);
}

CHECK(nodes_by_type) {
    Device<> number;
    Graph graph;
    Appending kernel(number, 1);
    cudaGraphNodeParams any = {cudaGraphNodeTypeKernel};
    any.kernel = kernel;
    Node node;
    OK(cudaGraphAddNode(&node, graph, nullptr, 0, &any));
    kernel.digit = 2;
    OK(cudaGraphNodeSetParams(node, &any));
    Executable executable(graph);
    THAT(spelt_by(executable, number) == 2);
    kernel.digit = 3;
    OK(cudaGraphExecNodeSetParams(executable, node, &any));
    THAT(spelt_by(executable, number) == 3);
    any.type = cudaGraphNodeTypeEmpty;
    INVALID(cudaGraphNodeSetParams(node, &any));
    INVALID(cudaGraphExecNodeSetParams(executable, node, &any));
    any.type = cudaGraphNodeTypeConditional;
    FAILS(NotSupported, cudaGraphAddNode(&node, graph, nullptr, 0, &any));
}

static uint64_t graph_bytes(cudaGraphMemAttributeType which) {
    uint64_t value = -1;
    OK(cudaDeviceGetGraphMemAttribute(0, which, &value));
    return value;
}

CHECK(memory_nodes) {
    cudaMemAllocNodeParams wanted = {}, got;
    wanted.poolProps.allocType = cudaMemAllocationTypePinned;
    wanted.poolProps.location = {cudaMemLocationTypeDevice, 0};
    wanted.bytesize = 64;
    {
        Graph making, freeing;
        Device<> plain;
        Node allocation, release;
        void *freed;
        OK(cudaGraphAddMemAllocNode(&allocation, making, nullptr, 0, &wanted));
        OK(cudaGraphAddMemFreeNode(&release, freeing, nullptr, 0, wanted.dptr));
        OK(cudaGraphMemAllocNodeGetParams(allocation, &got));
        OK(cudaGraphMemFreeNodeGetParams(release, &freed));
        THAT(got.dptr == wanted.dptr && got.bytesize == 64 && freed == wanted.dptr);
        INVALID(cudaGraphMemAllocNodeGetParams(release, &got));
        INVALID(cudaGraphMemFreeNodeGetParams(allocation, &freed));
        INVALID(cudaGraphAddMemFreeNode(&release, freeing, nullptr, 0, wanted.dptr));
        INVALID(cudaGraphAddMemFreeNode(&release, freeing, nullptr, 0, plain));
        cudaGraph_t clone;
        cudaGraphExec_t second;
        FAILS(NotSupported, cudaGraphClone(&clone, making));
        FAILS(NotSupported, cudaGraphDestroyNode(allocation));
        {
            Executable once(making);
            FAILS(NotSupported, cudaGraphInstantiateWithFlags(&second, making, 0));
            once.run();
            INVALID(cudaGraphLaunch(once, 0));
            Executable(freeing).run();
            INVALID(cudaFree(wanted.dptr));
            once.run();
            OK(cudaFreeAsync(wanted.dptr, 0));
        }
        Executable again(making, cudaGraphInstantiateFlagAutoFreeOnLaunch);
        again.run();
        again.run();
    }
    THAT(graph_bytes(cudaGraphMemAttrUsedMemCurrent) == 64);
    OK(cudaMemset(wanted.dptr, 0, 64));
    OK(cudaFree(wanted.dptr));
    OK(cudaDeviceGraphMemTrim(0));
    THAT(graph_bytes(cudaGraphMemAttrReservedMemCurrent) == 0 && graph_bytes(cudaGraphMemAttrUsedMemHigh) == 64);
    uint64_t zero = 0;
    OK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    THAT(graph_bytes(cudaGraphMemAttrUsedMemHigh) == 0);
    INVALID(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &zero));
    FAILS(InvalidDevice, cudaDeviceGetGraphMemAttribute(1, cudaGraphMemAttrUsedMemHigh, &zero));
    FAILS(InvalidDevice, cudaDeviceGraphMemTrim(1));
    Node node;
    INVALID(cudaGraphAddMemAllocNode(&node, nullptr, nullptr, 0, &wanted));
    THAT(graph_bytes(cudaGraphMemAttrReservedMemCurrent) == 0);
}

CHECK(a_user_object_lasts_as_long_as_a_graph_holds_it) {
    int destroyed = 0;
    cudaUserObject_t object;
    cudaGraphExec_t executable;
    INVALID(cudaUserObjectCreate(&object, &destroyed, count_call, 0, cudaUserObjectNoDestructorSync));
    OK(cudaUserObjectCreate(&object, &destroyed, count_call, 1, cudaUserObjectNoDestructorSync));
    OK(cudaUserObjectRetain(object));
    {
        Graph graph;
        OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
        OK(cudaGraphRetainUserObject(graph, object));
        OK(cudaGraphReleaseUserObject(graph, object));
        OK(cudaUserObjectRelease(object));
        OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        INVALID(cudaGraphRetainUserObject(graph, object, 1, 2));
        INVALID(cudaGraphReleaseUserObject(graph, nullptr));
    }
    THAT(destroyed == 0);
    OK(cudaGraphExecDestroy(executable));
    THAT(destroyed == 1);
    INVALID(cudaUserObjectRetain(object));
    INVALID(cudaUserObjectRelease(object));
}
