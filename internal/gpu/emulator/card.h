// The state of the emulated card, and the settings that tests change.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>

#include "kernels.h"

// A test reads and writes these through emulatorSetting.
static std::map<std::string, long> settings = {
    {"version", 12000}, {"devices", 1}, {"capability", 90}, {"processors", 132}, {"memory", 1 << 30},
    // The call of this number fails with this error.
    {"failing call", 0}, {"failure", 0},
    // The PTX fails to compile, with so many lines in the log.
    {"compile errors", 0},
    // Counts.
    {"calls", 0}, {"launches", 0}, {"waits", 0}, {"bytes in use", 0}, {"objects in use", 0},
};

// Results of cuda.h.
enum { Success, InvalidValue, OutOfMemory, NotInitialized, NoDevice = 100, InvalidContext = 201, InvalidPTX = 218,
       IllegalState = 401, NotFound = 500, LaunchFailed = 719, CaptureUnsupported = 900 };

using Work = std::vector<std::function<void()>>;

// A stream does nothing until it is waited for, which is the latest that a card may.
struct CUstream_st {
  Work queue;
  struct CUgraph_st* capture;
};
struct CUgraph_st {
  Work nodes;
};
struct CUgraphExec_st {
  Work nodes;
};
struct CUmod_st {
  std::string ptx;
};

// One for each thread, as in the driver.
static thread_local int contextDepth;

// An allocation starts full of NaNs, and ends at a page that cannot be touched.
struct Allocation {
  char* mapping;
  size_t mapped, bytes;
};
static std::map<uintptr_t, Allocation> allocations;

static uintptr_t allocate(size_t bytes) {
  size_t page = getpagesize(), usable = (bytes + page - 1) / page * page;
  char* mapping = static_cast<char*>(mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mapping == MAP_FAILED) return 0;
  mprotect(mapping + usable, page, PROT_NONE);
  memset(mapping, 0xff, usable);
  uintptr_t at = uintptr_t(mapping + usable - bytes) / 16 * 16;
  allocations[at] = {mapping, usable + page, bytes};
  settings["bytes in use"] += bytes;
  return at;
}

static bool release(uintptr_t at) {
  auto found = allocations.find(at);
  if (found == allocations.end()) return false;
  munmap(found->second.mapping, found->second.mapped);
  settings["bytes in use"] -= found->second.bytes;
  allocations.erase(found);
  return true;
}

static bool allocated(uintptr_t at, size_t bytes) {
  auto found = allocations.upper_bound(at);
  return found-- != allocations.begin() && at + bytes <= found->first + found->second.bytes;
}

static int enqueue(CUstream_st* stream, bool valid, std::function<void()> work) {
  if (!stream || !valid) return InvalidValue;
  (stream->capture ? stream->capture->nodes : stream->queue).push_back(work);
  return Success;
}

static int drain(CUstream_st* stream) {
  try {
    for (auto& work : std::exchange(stream->queue, {})) work();
  } catch (const std::exception& e) {
    fprintf(stderr, "emulator: %s\n", e.what());
    return LaunchFailed;
  }
  return Success;
}
