#include "src/runtime/graph.hpp"

#include <utility>

#include "src/runtime/cuda.hpp"

namespace tamis::detail {
namespace {

using Draft = std::unique_ptr<CUgraph_st, decltype([](cudaGraph_t g) { cudaGraphDestroy(g); })>;

/// The graph that this thread is building, as a chain of nodes.
thread_local struct {
  cudaGraph_t graph;
  cudaGraphNode_t last;
} chain;

Draft record_by_nodes(const std::function<void()>& work) {
  check(cudaGraphCreate(&chain.graph, 0), "create a graph");
  Draft draft(chain.graph);
  struct Close {
    ~Close() { chain = {}; }
  } const close;
  work();
  return draft;
}

Draft record_by_capture(Stream stream, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "start a capture");
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph), "capture the work in a graph");
  return Draft(graph);
}

/// Before CUDA 12.3 a graph has no edge that lets a kernel start early.
cudaError_t add_edge(cudaGraphNode_t from, cudaGraphNode_t to, [[maybe_unused]] bool early) {
#if CUDART_VERSION < 12030
  return cudaGraphAddDependencies(chain.graph, &from, &to, 1);
#else
  cudaGraphEdgeData edge{};
  if (early) {
    edge.from_port = cudaGraphKernelNodePortProgrammatic;
    edge.type = cudaGraphDependencyTypeProgrammatic;
  }
#if CUDART_VERSION < 13000
  return cudaGraphAddDependencies_v2(chain.graph, &from, &to, &edge, 1);
#else
  return cudaGraphAddDependencies(chain.graph, &from, &to, &edge, 1);
#endif
#endif
}

}  // namespace

Event::Event() {
  cudaEvent_t handle = nullptr;
  check(cudaEventCreateWithFlags(&handle, cudaEventDisableTiming), "create an event");
  handle_.reset(handle);
}

void Event::record(Stream stream) const {
  check(cudaEventRecord(handle_.get(), stream), "record an event");
}

void Event::wait() const {
  const IgnoreOtherCaptures scope;
  check(cudaEventSynchronize(handle_.get()), "finish the stream's work");
}

bool Event::has_passed() const {
  const IgnoreOtherCaptures scope;
  return cudaEventQuery(handle_.get()) != cudaErrorNotReady;
}

void Event::hold_back(Stream stream) const {
  check(cudaStreamWaitEvent(stream, handle_.get()), "order two streams");
}

void Event::Destroy::operator()(CUevent_st* handle) const noexcept { cudaEventDestroy(handle); }

bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "ask about a stream");
  return status != cudaStreamCaptureStatusNone;
}

Graph::Graph(Recording how, Stream stream, const std::function<void()>& work) {
  const Draft draft =
      how == Recording::by_nodes ? record_by_nodes(work) : record_by_capture(stream, work);
  const IgnoreOtherCaptures scope;
  cudaGraphExec_t handle = nullptr;
  check(cudaGraphInstantiate(&handle, draft.get(), 0), "instantiate a graph");
  handle_.reset(handle);
}

bool Graph::wants_nodes() { return chain.graph != nullptr; }

void Graph::add_node(const void* kernel, Launch shape, void** arguments) {
  const cudaKernelNodeParams parameters{const_cast<void*>(kernel),
                                        dim3(shape.blocks),
                                        dim3(shape.threads),
                                        static_cast<unsigned>(shape.shared_bytes),
                                        arguments,
                                        nullptr};
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddKernelNode(&node, chain.graph, nullptr, 0, &parameters), "record a launch");
  if (cudaGraphNode_t before = std::exchange(chain.last, node)) {
    check(add_edge(before, node, shape.early), "record a launch");
  }
}

void Graph::launch(Stream stream) const {
  check(cudaGraphLaunch(handle_.get(), stream), "launch a graph");
}

void Graph::Destroy::operator()(CUgraphExec_st* handle) const noexcept {
  const IgnoreOtherCaptures scope;
  cudaGraphExecDestroy(handle);
}

}  // namespace tamis::detail
