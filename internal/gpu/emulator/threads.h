// The threads of one block, as fibers that take turns on the caller's thread.
//
// A thread runs until it meets a barrier, so one that reads what another has not yet
// written sees stale data. Half of all launches go in reverse, to show races both ways.
#pragma once

#include <ucontext.h>

#include <stdexcept>
#include <vector>

struct Index {
  unsigned x;
};
static Index threadIdx, blockIdx, gridDim;

// Where a thread has stopped.
enum class Stop { WarpBarrier, BlockBarrier, End };

struct Fiber {
  void* resume[5];
  Stop stop;
  std::vector<char> stack;
};

constexpr unsigned MostThreads = 256, WarpSize = 32;
static Fiber fibers[MostThreads];
static void* scheduler[5];
static void (*threadBody)();

// swapcontext would make a system call for every switch.
[[gnu::noipa]] static void jumpTo(void** to) { __builtin_longjmp(to, 1); }

[[gnu::noipa]] static void switchTo(void** from, void** to) {
  if (!__builtin_setjmp(from)) jumpTo(to);
}

static void stopAt(Stop stop) {
  Fiber& f = fibers[threadIdx.x];
  f.stop = stop;
  switchTo(f.resume, scheduler);
}

static void fiberMain() {
  for (;;) {
    threadBody();
    stopAt(Stop::End);
  }
}

[[gnu::noipa]] static void startFiber(Fiber& f) {
  static ucontext_t context;
  f.stack.resize(1 << 16);
  getcontext(&context);
  context.uc_stack = {f.stack.data(), 0, f.stack.size()};
  makecontext(&context, fiberMain, 0);
  if (!__builtin_setjmp(scheduler)) setcontext(&context);
}

static Stop runThread(unsigned thread) {
  Fiber& f = fibers[threadIdx.x = thread];
  if (f.stack.empty()) {
    startFiber(f);
  } else {
    switchTo(scheduler, f.resume);
  }
  return f.stop;
}

// together runs so many threads or warps, which must all stop at the same place.
template <class Run>
static Stop together(unsigned count, bool reverse, Run run) {
  Stop first = run(reverse ? count - 1 : 0);
  for (unsigned i = 1; i < count; i++) {
    if (run(reverse ? count - 1 - i : i) == first) continue;
    for (Fiber& f : fibers) f.stack.clear();
    throw std::runtime_error("some threads missed a barrier");
  }
  return first;
}

static void runBlock(unsigned threads, bool reverse, void (*body)()) {
  threadBody = body;
  auto runWarp = [&](unsigned warp) {
    for (;;) {
      Stop stop = together(WarpSize, reverse, [&](unsigned lane) { return runThread(warp * WarpSize + lane); });
      if (stop != Stop::WarpBarrier) return stop;
    }
  };
  while (together(threads / WarpSize, reverse, runWarp) != Stop::End) {
  }
}
