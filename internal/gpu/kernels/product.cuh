// One tile of a matrix product, by one block. Slices of both operands stream
// through shared memory as float32, and are rounded on their way to the tensor cores.
#pragma once

// A block computes M×N sums, K terms at a time, with Stages slices under way.
template <int M_, int N_, int K_, int WarpsDown, int WarpsAcross_, int Stages_>
struct Shape {
  static constexpr int M = M_, N = N_, K = K_, WarpsAcross = WarpsAcross_, Stages = Stages_;
  static constexpr int Threads = 32 * WarpsDown * WarpsAcross;
  // A warp's share, in fragments of 16×8.
  static constexpr int Down = M / WarpsDown / 16, Across = N / WarpsAcross / 8;
};

using Small = Shape<32, 32, 32, 2, 2, 4>;
using Large = Shape<128, 64, 16, 4, 2, 3>;

// Which way the terms of a sum run through an operand's memory.
enum Terms { AlongRows, DownColumns };

// An Operand has a line of terms for each of the product's rows, or columns.
struct Operand {
  const float* values;
  int stride, lines;
};

// A Slice is K terms of so many lines, in shared memory. Its padding spreads the
// reads of a fragment over all 32 banks.
template <int Lines, int K, Terms Way>
struct Slice {
  static constexpr int Rows = Way == AlongRows ? Lines : K, Columns = Way == AlongRows ? K : Lines;
  static constexpr int Stride = Columns + (Way == AlongRows ? 4 : 8), Size = Rows * Stride;
  float* values;

  DEVICE float operator()(int line, int k) const { return values[Way == AlongRows ? line * Stride + k : k * Stride + line]; }

  DEVICE Slice from(int line) const { return {values + (Way == AlongRows ? line * Stride : line)}; }

  // fetch starts the copy. A quad that straddles the operand's edge brings the row's
  // padding, which meets zeros in the other operand or lands outside the product.
  template <int Threads>
  DEVICE void fetch(Operand o, int line, int k, int terms) const {
    static_assert(Rows * Columns / 4 % Threads == 0, "every thread copies as many quads");
    int top = Way == AlongRows ? line : k, bottom = Way == AlongRows ? o.lines : terms;
    int left = Way == AlongRows ? k : line, right = Way == AlongRows ? terms : o.lines;
#pragma unroll
    for (int first = 0; first < Rows * Columns / 4; first += Threads) {
      int q = first + threadIdx.x, r = unsigned(q) / (Columns / 4), c = unsigned(q) % (Columns / 4) * 4;
      bool present = top + r < bottom && left + c < right;
      copyQuad(values + r * Stride + c, o.values + (present ? (top + r) * o.stride + left + c : 0), present);
    }
  }
};

// An arithmetic adds a slice's terms to a warp's fragments. Lane 4g + t holds the
// sums at rows g and g+8 and columns 2t and 2t+1 of each, as mma has them.

struct F32 {
  template <class S, class A, class B>
  static DEVICE void add(float (&sums)[S::Down][S::Across][4], A a, B b, int g, int t) {
#pragma unroll 4
    for (int k = 0; k < S::K; k++)
#pragma unroll
      for (int i = 0; i < S::Down; i++)
#pragma unroll
        for (int j = 0; j < S::Across; j++)
#pragma unroll
          for (int e = 0; e < 4; e++) sums[i][j][e] += a(16 * i + g + e / 2 * 8, k) * b(8 * j + 2 * t + e % 2, k);
  }
};

// TensorCores works in steps of Format::K terms, of which lane t holds two registers
// for each line: from term t on, and from term t + K/2 on.
template <class Format>
struct TensorCores {
  template <class S, class A, class B>
  static DEVICE void add(float (&sums)[S::Down][S::Across][4], A a, B b, int g, int t) {
#pragma unroll
    for (int k = 0; k < S::K; k += Format::K) {
      unsigned left[S::Down][4], right[S::Across][2];
#pragma unroll
      for (int i = 0; i < S::Down; i++)
#pragma unroll
        for (int e = 0; e < 4; e++) left[i][e] = Format::read(a, 16 * i + g + e % 2 * 8, k + t + e / 2 * Format::K / 2);
#pragma unroll
      for (int j = 0; j < S::Across; j++)
#pragma unroll
        for (int e = 0; e < 2; e++) right[j][e] = Format::read(b, 8 * j + g, k + t + e * Format::K / 2);
#pragma unroll
      for (int i = 0; i < S::Down; i++)
#pragma unroll
        for (int j = 0; j < S::Across; j++) Format::mma(sums[i][j], left[i], right[j]);
    }
  }
};

struct TF32Format {
  static constexpr int K = 8;
  template <class A>
  static DEVICE unsigned read(A a, int line, int k) { return roundTF32(a(line, k)); }
  static DEVICE void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) { mmaTF32(c, a, b); }
};

// mma pairs terms 2t and 2t+1 in a register. Pairing t and t+4 in both operands
// gives the same sum without bank conflicts.
struct BF16Format {
  static constexpr int K = 16;
  template <class A>
  static DEVICE unsigned read(A a, int line, int k) { return roundBF16(a(line, k), a(line, k + 4)); }
  static DEVICE void mma(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) { mmaBF16(c, a, b); }
};

using TF32 = TensorCores<TF32Format>;
using BF16 = TensorCores<BF16Format>;

// multiply computes the tile at (top, left), and calls finish(row, column, quad) for
// its sums. The order of a sum's terms does not depend on the shape.
template <class Arithmetic, class S, Terms WayA, Terms WayB, class Finish>
DEVICE void multiply(Operand a, Operand b, int terms, int top, int left, Finish finish) {
  using A = Slice<S::M, S::K, WayA>;
  using B = Slice<S::N, S::K, WayB>;
  constexpr int StageSize = A::Size + B::Size, TileStride = S::N + 8;
  static_assert(S::Stages * StageSize <= SharedFloats && S::M * TileStride <= SharedFloats, "shared memory is too small");
  float* shared = sharedMemory();
  int warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  int down = warp / S::WarpsAcross * S::Down * 16, across = warp % S::WarpsAcross * S::Across * 8;
  bool busy = top + down < a.lines && left + across < b.lines;
  int slices = (terms + S::K - 1) / S::K;

  // Slice s is added while the next Stages − 1 arrive; the last of those takes the
  // place of slice s − 1, which the barrier shows to be done with.
  float sums[S::Down][S::Across][4] = {};
#pragma unroll 1
  for (int s = 1 - S::Stages; s < slices; s++) {
    if (s >= 0) {
      awaitCopies<S::Stages - 2>();
      __syncthreads();
    }
    if (int ahead = s + S::Stages - 1; ahead < slices) {
      float* stage = shared + unsigned(ahead) % S::Stages * StageSize;
      A{stage}.template fetch<S::Threads>(a, top, ahead * S::K, terms);
      B{stage + A::Size}.template fetch<S::Threads>(b, left, ahead * S::K, terms);
    }
    endCopies();
    if (s >= 0 && busy) {
      float* stage = shared + unsigned(s) % S::Stages * StageSize;
      Arithmetic::template add<S>(sums, A{stage}.from(down), B{stage + A::Size}.from(across), g, t);
    }
  }

  // Through shared memory, so that neighbouring threads finish neighbouring quads.
  __syncthreads();
  if (busy) {
#pragma unroll
    for (int i = 0; i < S::Down; i++)
#pragma unroll
      for (int j = 0; j < S::Across; j++)
#pragma unroll
        for (int e = 0; e < 4; e++) shared[(down + 16 * i + g + e / 2 * 8) * TileStride + across + 8 * j + 2 * t + e % 2] = sums[i][j][e];
  }
  __syncthreads();
#pragma unroll 1
  for (unsigned q = threadIdx.x; q < S::M * S::N / 4; q += S::Threads) {
    int r = q / (S::N / 4), c = q % (S::N / 4) * 4;
    if (top + r < a.lines && left + c < b.lines) finish(top + r, left + c, quad(shared + r * TileStride + c));
  }
}
