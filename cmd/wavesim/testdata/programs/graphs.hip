// Graphs, built by hand and by capture. Each kernel appends a digit, so the result shows the order.
#include "check.h"

__global__ void append(int *x, int digit) { *x = *x * 10 + digit; }

static int *x, seen;
static hipStream_t first, second;

static int take() {
  int value;
  OK(hipMemcpy(&value, x, 4, hipMemcpyDeviceToHost));
  OK(hipMemset(x, 0, 4));
  return value;
}

static hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t instance;
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  return instance;
}

static hipGraph_t captureDigits(int a, int b) {
  hipGraph_t graph;
  hipEvent_t event;
  OK(hipEventCreate(&event));
  OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, first>>>(x, a);
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(second, event, 0));
  append<<<1, 1, 0, second>>>(x, b);
  OK(hipEventRecord(event, second));
  OK(hipStreamWaitEvent(first, event, 0));
  OK(hipMemcpyAsync(&seen, x, 4, hipMemcpyDeviceToHost, first));
  hipStreamCaptureStatus status;
  OK(hipStreamIsCapturing(second, &status));
  EXPECT(status == hipStreamCaptureStatusActive);
  OK(hipStreamEndCapture(first, &graph));
  return graph;
}

static void captured() {
  hipGraph_t graph = captureDigits(1, 2);
  size_t nodes, edges;
  OK(hipGraphGetNodes(graph, nullptr, &nodes));
  OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  EXPECT(nodes == 3 && edges == 3 && take() == 0); // as in ROCm/clr, a join keeps the first stream's own edge
  hipGraphExec_t instance = instantiate(graph);
  OK(hipGraphDestroy(graph));
  OK(hipGraphLaunch(instance, first));
  OK(hipGraphLaunch(instance, 0));
  EXPECT(seen == 1212 && take() == 1212);

  hipGraphNode_t culprit;
  hipGraphExecUpdateResult outcome;
  OK(hipGraphExecUpdate(instance, captureDigits(3, 4), &culprit, &outcome));
  OK(hipGraphLaunch(instance, first));
  EXPECT(take() == 34);
  OK(hipGraphCreate(&graph, 0));
  EXPECT(hipGraphExecUpdate(instance, graph, &culprit, &outcome) == hipErrorGraphExecUpdateFailure);
  EXPECT(outcome == hipGraphExecUpdateErrorTopologyChanged);
  OK(hipGraphExecDestroy(instance));
  EXPECT(hipGraphLaunch(instance, first) == hipErrorInvalidValue);
}

static void capturedMemory() {
  size_t before, after, total;
  hipGraph_t graph;
  int *scratch;
  OK(hipMemGetInfo(&before, &total));
  OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  OK(hipMallocAsync((void **)&scratch, 4, first));
  OK(hipMemsetD32Async(scratch, 7, 1, first));
  hipMemcpy3DParms copy = {};
  copy.srcPtr = make_hipPitchedPtr(scratch, 4, 4, 1), copy.dstPtr = make_hipPitchedPtr(x, 4, 4, 1);
  copy.extent = make_hipExtent(4, 1, 1), copy.kind = hipMemcpyDeviceToDevice;
  OK(hipMemcpy3DAsync(&copy, first));
  memset(&copy, 0, sizeof copy);
  OK(hipFreeAsync(scratch, first));
  OK(hipStreamEndCapture(first, &graph));
  hipGraphExec_t instance = instantiate(graph);
  OK(hipGraphDestroy(graph));
  for (int i = 0; i < 2; i++) {
    OK(hipGraphLaunch(instance, first));
    EXPECT(take() == 7);
  }
  OK(hipGraphExecDestroy(instance));
  OK(hipMemGetInfo(&after, &total));
  EXPECT(after == before);
}

static void built() {
  hipGraph_t graph, outer;
  hipGraphNode_t fill, one, two, copy, host, child;
  int digit = 2;
  void *args[] = {&x, &digit};
  hipKernelNodeParams kernel = {dim3(1), nullptr, (void *)append, dim3(1), args, 0}, read;
  hipMemsetParams nine = {x, 4, 1, 0, 9, 1};
  hipHostNodeParams negate = {[](void *value) { *(int *)value *= -1; }, &seen};
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddKernelNode(&two, graph, nullptr, 0, &kernel));
  OK(hipGraphAddMemsetNode(&fill, graph, nullptr, 0, &nine));
  digit = 1;
  OK(hipGraphAddKernelNode(&one, graph, &fill, 1, &kernel));
  OK(hipGraphAddDependencies(graph, &one, &two, 1));
  OK(hipGraphAddMemcpyNode1D(&copy, graph, &two, 1, &seen, x, 4, hipMemcpyDeviceToHost));
  OK(hipGraphAddHostNode(&host, graph, &copy, 1, &negate));
  hipGraphNodeType type;
  OK(hipGraphNodeGetType(host, &type));
  OK(hipGraphKernelNodeGetParams(two, &read));
  EXPECT(type == hipGraphNodeTypeHost && *(int *)read.kernelParams[1] == 2);

  hipGraphExec_t instance = instantiate(graph);
  digit = 5;
  OK(hipGraphKernelNodeSetParams(one, &kernel)); // which leaves the instance as it is
  OK(hipGraphExecKernelNodeSetParams(instance, two, &kernel));
  OK(hipGraphLaunch(instance, first));
  EXPECT(seen == -915);

  OK(hipGraphCreate(&outer, 0));
  OK(hipGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
  OK(hipGraphLaunch(instantiate(outer), first));
  EXPECT(seen == -952);
  OK(hipGraphAddDependencies(graph, &host, &fill, 1));
  EXPECT(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0) == hipErrorInvalidValue);
}

// The codes are those of hip_graph.cpp in ROCm/clr.
static void misused() {
  hipGraph_t graph;
  hipEvent_t event;
  int *more;
  OK(hipEventCreate(&event));
  EXPECT(hipStreamBeginCapture(0, hipStreamCaptureModeGlobal) == hipErrorStreamCaptureUnsupported);
  EXPECT(hipStreamEndCapture(first, &graph) == hipErrorIllegalState);

  OK(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  EXPECT(hipMalloc(&more, 4) == hipErrorStreamCaptureUnsupported);
  EXPECT(hipMemsetAsync(x, 0, 4, first) == hipErrorStreamCaptureInvalidated);
  EXPECT(hipStreamEndCapture(first, &graph) == hipErrorStreamCaptureInvalidated && !graph);

  OK(hipStreamBeginCapture(first, hipStreamCaptureModeRelaxed));
  OK(hipMalloc(&more, 4));
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(second, event, 0));
  append<<<1, 1, 0, second>>>(x, 1);
  EXPECT(hipStreamEndCapture(second, &graph) == hipErrorStreamCaptureUnmatched);
  EXPECT(hipStreamEndCapture(first, &graph) == hipErrorStreamCaptureUnjoined);
}

int main() {
  OK(hipMalloc(&x, 4));
  OK(hipStreamCreate(&first));
  OK(hipStreamCreate(&second));
  captured();
  capturedMemory();
  built();
  misused();
  puts("passed");
}
