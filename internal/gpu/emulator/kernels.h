// The real kernels, compiled for a CPU, and a way to launch them.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "hardware.h"

// Ahead of kernels.cu, so that its three copies share them.
#include "../kernels/model.cuh"
#include "../kernels/functions.cuh"
#include "../kernels/phases.cuh"
#include "../kernels/product.cuh"
#include "../kernels/resident.cuh"
#include "../kernels/tiled.cuh"
#include "../kernels/sparse.cuh"

struct Kernel {
  unsigned threads;
  void (*entry)(Launch);
};

// By arithmetic, and then by name.
static std::map<std::string, std::map<std::string, Kernel>> kernels;

#define KERNEL(name, threads)                                       \
  void name(Launch);                                                \
  Kernel name##Listed = kernels[arithmetic][#name] = {threads, name}; \
  void name(const Launch launch)

namespace f32 {
const char* arithmetic = "f32";
using ARITHMETIC = F32;
#include "../kernels/kernels.cu"
}  // namespace f32

namespace tf32 {
const char* arithmetic = "tf32";
using ARITHMETIC = TF32;
#include "../kernels/kernels.cu"
}  // namespace tf32

namespace bf16 {
const char* arithmetic = "bf16";
using ARITHMETIC = BF16;
#include "../kernels/kernels.cu"
}  // namespace bf16

// runGrid runs the blocks one after another, each with shared memory full of NaNs.
static void runGrid(const Kernel& kernel, unsigned blocks, const Launch& argument) {
  static const Kernel* running;
  static const Launch* launch;
  static unsigned coin = 1;
  running = &kernel, launch = &argument, arrivals = 0, gridDim.x = blocks;
  bool reverse = (coin = mix(coin + 1)) & 1;
  for (unsigned i = 0; i < blocks; i++) {
    blockIdx.x = reverse ? blocks - 1 - i : i;
    memset(sharedQuads, 0xff, sizeof sharedQuads);
    runBlock(kernel.threads, reverse, [] {
      running->entry(*launch);
      if (!copies[threadIdx.x].pending.empty()) fault = "a copy was never waited for";
    });
    if (fault) throw std::runtime_error(std::exchange(fault, nullptr));
  }
}
