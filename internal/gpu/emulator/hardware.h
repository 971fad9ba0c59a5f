// ../kernels/hardware.cuh and CUDA's built-ins, for a CPU.
#pragma once

#include <math.h>

#include <cstdint>
#include <cstring>

#include "threads.h"

#define DEVICE inline
#define OUTLINED inline
#define __shared__ static

// What a card would stop a launch for.
static const char* fault;

inline void __syncthreads() { stopAt(Stop::BlockBarrier); }

// acrossWarp collects every lane's operands, and has the last to arrive do the work.
static unsigned arrivals;

template <class Operands, class Work>
inline void acrossWarp(Operands mine, Work work) {
  static Operands lanes[WarpSize];
  lanes[threadIdx.x % WarpSize] = mine;
  if (++arrivals % WarpSize == 0) work(lanes);
  stopAt(Stop::WarpBarrier);
}

inline float __shfl_xor_sync(unsigned, float x, int mask) {
  acrossWarp(&x, [&](float** lanes) {
    float before[WarpSize];
    for (unsigned i = 0; i < WarpSize; i++) before[i] = *lanes[i];
    for (unsigned i = 0; i < WarpSize; i++) *lanes[i] = before[i ^ mask];
  });
  return x;
}

// An asynchronous copy spoils its destination at once, and fills it as late as it may.
struct Copy {
  float* to;
  const float* from;
  unsigned group;
};

static struct {
  std::vector<Copy> pending;
  unsigned groups;
} copies[MostThreads];

inline void copyQuad(float* to, const float* from, bool present) {
  if ((uintptr_t(to) | uintptr_t(from)) % 16) fault = "a misaligned copy";
  memset(to, 0xff, 16);
  copies[threadIdx.x].pending.push_back({to, present ? from : nullptr, copies[threadIdx.x].groups});
}

inline void endCopies() { copies[threadIdx.x].groups++; }

template <int Pending>
inline void awaitCopies() {
  auto& [pending, groups] = copies[threadIdx.x];
  auto c = pending.begin();
  for (; c != pending.end() && groups - c->group > Pending; c++) c->from ? memcpy(c->to, c->from, 16) : memset(c->to, 0, 16);
  pending.erase(pending.begin(), c);
}

inline unsigned bitsOf(float x) { return __builtin_bit_cast(unsigned, x); }
inline float floatOf(unsigned bits) { return __builtin_bit_cast(float, bits); }

// With rounding off, a register is a ticket for the values that it would have held.
// The tensor cores' path must then be as exact as float32.
static long rounding = 1;
static float unrounded[1 << 12][2];

inline unsigned ticketFor(float low, float high) {
  static unsigned ticket;
  ticket = (ticket + 1) % std::size(unrounded);
  unrounded[ticket][0] = low, unrounded[ticket][1] = high;
  return ticket;
}

// To nearest, ties away from zero.
inline unsigned roundTF32(float x) { return rounding ? (x != x ? 0x7fffffff : bitsOf(x) + 0x1000) & ~0x1fffu : ticketFor(x, 0); }

// To nearest, ties to even.
inline unsigned roundBF16(float low, float high) {
  auto half = [](float x) { return x != x ? 0x7fff : (bitsOf(x) + 0x7fff + (bitsOf(x) >> 16 & 1)) >> 16; };
  return rounding ? half(low) | half(high) << 16 : ticketFor(low, high);
}

// mma follows the fragments of mma.m16n8k8 for TF32 and mma.m16n8k16 for bf16. They are
// alike in registers, each of which holds Packed neighbouring terms. For lane 4g + t:
//
//   a[i]  row g + 8(i mod 2), register t + 4⌊i/2⌋ of that row
//   b[i]  column g, register t + 4i of that column
//   c[i]  row g + 8⌊i/2⌋, column 2t + (i mod 2)
struct Fragments {
  float* c;
  const unsigned *a, *b;
};

template <int Packed>
static void mma(const Fragments* lanes) {
  auto element = [](unsigned bits, int e) { return rounding ? floatOf(Packed == 1 ? bits & ~0x1fffu : bits >> 16 * e << 16) : unrounded[bits][e]; };
  float a[16][8 * Packed], b[8 * Packed][8], c[16][8] = {};
  for (unsigned lane = 0; lane < WarpSize; lane++) {
    int g = lane / 4, t = lane % 4;
    for (int e = 0; e < Packed; e++) {
      for (int i = 0; i < 4; i++) a[g + 8 * (i % 2)][(t + 4 * (i / 2)) * Packed + e] = element(lanes[lane].a[i], e);
      for (int i = 0; i < 2; i++) b[(t + 4 * i) * Packed + e][g] = element(lanes[lane].b[i], e);
    }
  }
  for (int row = 0; row < 16; row++)
    for (int k = 0; k < 8 * Packed; k++)
      for (int column = 0; column < 8; column++) c[row][column] += a[row][k] * b[k][column];
  for (unsigned lane = 0; lane < WarpSize; lane++)
    for (int i = 0; i < 4; i++) lanes[lane].c[i] += c[lane / 4 + 8 * (i / 2)][2 * (lane % 4) + i % 2];
}

[[gnu::noinline]] inline void mmaTF32(float* c, const unsigned* a, const unsigned* b) { acrossWarp(Fragments{c, a, b}, mma<1>); }
[[gnu::noinline]] inline void mmaBF16(float* c, const unsigned* a, const unsigned* b) { acrossWarp(Fragments{c, a, b}, mma<2>); }
