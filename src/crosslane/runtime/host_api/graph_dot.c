// A graph as a Graphviz file.
#include "graph.h"

static void print_work(FILE *file, const struct work *work) {
    const uint32_t *grid = work->launch.geometry.grid, *block = work->launch.geometry.block;
    const cudaExtent *extent = &work->copy.extent;
    const cudaMemsetParams *fill = &work->fill;
    switch (work->type) {
    case cudaGraphNodeTypeKernel:
        fprintf(file, "KERNEL\\n<<<(%u,%u,%u),(%u,%u,%u)>>>", grid[0], grid[1], grid[2], block[0], block[1], block[2]);
        break;
    case cudaGraphNodeTypeMemcpy:
        fprintf(file, "MEMCPY\\n%zu bytes", extent->width * extent->height * extent->depth);
        break;
    case cudaGraphNodeTypeMemset:
        fprintf(file, "MEMSET\\n%zu bytes", fill->elementSize * fill->width * fill->height);
        break;
    case cudaGraphNodeTypeMemAlloc: fprintf(file, "MEM_ALLOC\\n%zu bytes", work->memory->region.size); break;
    case cudaGraphNodeTypeGraph: fprintf(file, "GRAPH\\ngraph_%lu", work->child->handle.id); break;
    case cudaGraphNodeTypeMemFree: fputs("MEM_FREE", file); break;
    case cudaGraphNodeTypeHost: fputs("HOST", file); break;
    case cudaGraphNodeTypeEventRecord: fputs("EVENT_RECORD", file); break;
    case cudaGraphNodeTypeWaitEvent: fputs("EVENT_WAIT", file); break;
    default: fputs("EMPTY", file);
    }
}

static void print_graph(FILE *file, cudaGraph_t graph) {
    fprintf(file, "subgraph cluster_%lu {\nlabel=\"graph_%lu\";\n", graph->handle.id, graph->handle.id);
    EACH_NODE(node, graph->nodes) {
        fprintf(file, "node_%lu [label=\"", node->handle.id);
        print_work(file, &node->work);
        fputs("\"];\n", file);
        EACH_NODE(from, node->dependencies) fprintf(file, "node_%lu -> node_%lu;\n", from->handle.id, node->handle.id);
    }
    fputs("}\n", file);
    EACH_NODE(node, graph->nodes)
        if (node->work.type == cudaGraphNodeTypeGraph) print_graph(file, node->work.child);
}

API cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, UNUSED unsigned flags) {
    LOCKED;
    VALID(is_handle(graph, GRAPH) && path);
    FILE *file = fopen(path, "we");
    REQUIRE(file, OperatingSystem);
    fputs("digraph dot {\n", file);
    print_graph(file, graph);
    fputs("}\n", file);
    bool failed = ferror(file);
    REQUIRE(fclose(file) == 0 && !failed, OperatingSystem);
    return cudaSuccess;
}
ALSO_HIP(GraphDebugDotPrint);
