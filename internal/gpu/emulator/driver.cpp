// A stand-in for libcuda that runs the kernels on the CPU, for tests. It is strict
// where a card is forgiving, and says nothing about speed.
//
//   g++ -std=c++17 -O2 -fno-strict-aliasing -fcf-protection=none -shared -fPIC driver.cpp -o libcuda.so.1

#ifdef WITH_CUDA_H  // then a signature that differs from NVIDIA's does not compile
#include <cuda.h>
#else
using CUresult = int;
using CUdevice = int;
using CUdevice_attribute = int;
using CUstreamCaptureMode = int;
using CUjit_option = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;
using CUstream = struct CUstream_st*;
using CUgraph = struct CUgraph_st*;
using CUgraphExec = struct CUgraphExec_st*;
#endif

#include "card.h"

static std::mutex busy;

// serve counts a call, and fails it if a test has asked for that.
static CUresult serve(const std::function<int()>& call) {
  std::lock_guard lock(busy);
  return CUresult(++settings["calls"] == settings["failing call"] ? settings["failure"] : call());
}

static CUresult inContext(const std::function<int()>& call) {
  return serve([&] { return contextDepth ? call() : InvalidContext; });
}

template <class Object, class Value>
static int give(Object* out, Value value) {
  *out = value;
  return Success;
}

template <class Object>
static int create(Object** out, Object object) {
  settings["objects in use"]++;
  return give(out, new Object(object));
}

template <class Object>
static CUresult destroy(Object* object) {
  return inContext([&] {
    settings["objects in use"]--;
    delete object;
    return object ? Success : InvalidValue;
  });
}

static bool contains(const std::string& text, const std::string& part) { return text.find(part) != text.npos; }

extern "C" {

long* emulatorSetting(const char* name) { return strcmp(name, "rounding") ? &settings.at(name) : &rounding; }

CUresult cuGetErrorString(CUresult error, const char** text) {
  return CUresult(give(text, int(error) == OutOfMemory ? "out of memory" : "emulated failure"));
}

CUresult cuDriverGetVersion(int* version) {
  return serve([&] { return give(version, settings["version"]); });
}

CUresult cuInit(unsigned flags) {
  return serve([&] { return flags ? InvalidValue : settings["devices"] ? Success : NoDevice; });
}

CUresult cuDeviceGetCount(int* count) {
  return serve([&] { return give(count, settings["devices"]); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return serve([&] { return give(device, ordinal); });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  return serve([&] { return snprintf(name, length, "Emulator") < length ? Success : InvalidValue; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  return serve([&] {
    std::map<int, long> known = {{16, settings["processors"]}, {75, settings["capability"] / 10}, {76, settings["capability"] % 10}};
    return known.count(attribute) ? give(value, known[attribute]) : InvalidValue;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  return serve([&] { return give(context, reinterpret_cast<CUcontext>(&busy)); });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  return serve([&] { return context == reinterpret_cast<CUcontext>(&busy) ? give(&contextDepth, contextDepth + 1) : InvalidContext; });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  bool had = contextDepth > 0;
  contextDepth -= had;
  return serve([&] { return had ? give(context, reinterpret_cast<CUcontext>(&busy)) : InvalidContext; });
}

constexpr int ErrorLog = 5, ErrorLogBytes = 6;
#ifdef WITH_CUDA_H
static_assert(ErrorLog == CU_JIT_ERROR_LOG_BUFFER && ErrorLogBytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
#endif

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  return inContext([&] {
    std::map<int, void*> given;
    for (unsigned i = 0; i < count; i++) given[options[i]] = values[i];
    if (given.size() != 2 * given.count(ErrorLog) || given.count(ErrorLog) != given.count(ErrorLogBytes)) return +InvalidValue;
    std::string log;
    for (long line = 1; line <= settings["compile errors"]; line++) log += "ptxas, line " + std::to_string(line) + "; error : emulated\n";
    snprintf(static_cast<char*>(given[ErrorLog]), reinterpret_cast<size_t>(given[ErrorLogBytes]), "%s", log.c_str());
    if (!log.empty()) return +InvalidPTX;
    std::string ptx = static_cast<const char*>(image);
    int major, minor, target;
    bool readable = contains(ptx, ".version") && sscanf(&ptx[ptx.find(".version")], ".version %d.%d .target sm_%d", &major, &minor, &target) == 3;
    // PTX 8.0 came with CUDA 12.0.
    if (!readable || 1000 * (major + 4) + 10 * minor > settings["version"] || target > settings["capability"]) return +InvalidPTX;
    return give(module, new CUmod_st{ptx});
  });
}

// The PTX must have the kernel too, with the same argument and block size.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return inContext([&] {
    auto& known = kernels[contains(module->ptx, "f32.tf32.tf32") ? "tf32" : contains(module->ptx, "f32.bf16.bf16") ? "bf16" : "f32"];
    if (!known.count(name)) return +NotFound;
    char entry[256];
    snprintf(entry, sizeof entry, ".entry %s(\n\t.param .align 8 .b8 %s_param_0[%zu]\n)\n.maxntid %u,", name, name, sizeof(Launch), known[name].threads);
    return contains(module->ptx, entry) ? give(function, reinterpret_cast<CUfunction>(&known[name])) : NotFound;
  });
}

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  return inContext([&] { return give(total, settings["memory"]) | give(free, settings["memory"] - settings["bytes in use"]); });
}

CUresult cuMemAlloc_v2(CUdeviceptr* at, size_t bytes) {
  return inContext([&] {
    if (bytes == 0) return InvalidValue;
    return settings["bytes in use"] + long(bytes) <= settings["memory"] && (*at = allocate(bytes)) ? Success : OutOfMemory;
  });
}

CUresult cuMemFree_v2(CUdeviceptr at) {
  return inContext([&] { return release(at) ? Success : InvalidValue; });
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return inContext([&] { return enqueue(stream, allocated(to, bytes), [=] { memcpy(reinterpret_cast<void*>(to), from, bytes); }); });
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return inContext([&] { return enqueue(stream, allocated(from, bytes), [=] { memcpy(to, reinterpret_cast<void*>(from), bytes); }); });
}

CUresult cuMemsetD2D32Async(CUdeviceptr at, size_t pitch, unsigned value, size_t width, size_t height, CUstream stream) {
  return inContext([&] {
    return enqueue(stream, (at | pitch) % 4 == 0 && allocated(at, (height - 1) * pitch + 4 * width), [=] {
      for (size_t row = 0; row < height; row++) std::fill_n(reinterpret_cast<unsigned*>(at + row * pitch), width, value);
    });
  });
}

CUresult cuMemsetD32Async(CUdeviceptr at, unsigned value, size_t count, CUstream stream) {
  return cuMemsetD2D32Async(at, 4 * count, value, count, 1, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return inContext([&] { return create(stream, {}); });
}

CUresult cuStreamDestroy_v2(CUstream stream) { return destroy(stream); }

CUresult cuStreamSynchronize(CUstream stream) {
  CUresult result = inContext([&] {
    settings["waits"]++;
    return stream->capture ? CaptureUnsupported : drain(stream);
  });
  stream->queue.clear();  // a failure ends all work
  return result;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode) {
  return inContext([&] { return stream->capture ? IllegalState : give(&stream->capture, new CUgraph_st); });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  std::unique_ptr<CUgraph_st> captured(std::exchange(stream->capture, nullptr));
  return inContext([&] { return captured ? create(graph, *captured) : IllegalState; });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return inContext([&] { return create(executable, {graph->nodes}); });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return inContext([&] {
    settings["launches"]++;
    return enqueue(stream, executable, [=] {
      for (auto& node : executable->nodes) node();
    });
  });
}

CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }

CUresult cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                        unsigned sharedBytes, CUstream stream, void** arguments, void** extra) {
  return inContext([&] {
    const Kernel* kernel = reinterpret_cast<Kernel*>(function);
    Launch argument = *static_cast<Launch*>(arguments[0]);
    bool valid = gridX > 0 && blockX == kernel->threads && gridY * gridZ * blockY * blockZ == 1 && !sharedBytes && !extra;
    settings["launches"]++;
    return enqueue(stream, valid, [=] { runGrid(*kernel, gridX, argument); });
  });
}

}  // extern "C"
