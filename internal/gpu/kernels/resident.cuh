// A whole run in one launch of one block, for a network whose arena fits in shared
// memory. Its products are float32 at every precision: at this size a step's time
// goes on waiting, not on arithmetic.
#pragma once

constexpr int ResidentThreads = 256;

// residentProduct calls finish for the quads of a·b, where a's element (i, k) is at
// i·lineStride + k·termStride.
template <class Finish>
DEVICE void residentProduct(const float* a, int lineStride, int termStride, float* b, int stride, int rows, int columns, int terms, Finish finish) {
  int quads = (columns + 3) / 4;
#pragma unroll 1
  for (int q = threadIdx.x; q < rows * quads; q += ResidentThreads) {
    int row = q / quads, column = q % quads * 4;
    Quad sums = {};
#pragma unroll 4
    for (int k = 0; k < terms; k++) {
      float factor = a[row * lineStride + k * termStride];
      Quad terms = quad(b + k * stride + column);
      for (int i = 0; i < 4; i++) sums.at[i] += factor * terms.at[i];
    }
    finish(row, column, sums);
  }
}

// residentBackward gives neighbouring threads neighbouring rows, so that they read
// the same weights.
DEVICE void residentBackward(float* arena, const Layer& l, int rows) {
#pragma unroll 1
  for (int q = threadIdx.x; q < rows * ((l.in + 3) / 4); q += ResidentThreads) {
    int row = q % rows, column = q / rows * 4;
    Quad sums = {};
#pragma unroll 2
    for (int k = 0; k < l.out; k += 4) {
      Quad delta = quad(arena + l.delta + row * l.outStride + k);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        Quad w = column + i < l.in ? quad(arena + l.w + (column + i) * l.outStride + k) : Quad{};
        for (int j = 0; j < 4; j++) sums.at[i] += delta.at[j] * w.at[j];
      }
    }
    finishBackward(arena, l, row, column, sums);
  }
}

DEVICE void residentPiece(const Model& m, float* arena, const Piece& p) {
  constexpr int Lanes = 8, RowsAtOnce = ResidentThreads / Lanes;
  Layer l = m.layers[0];
  for (int row = threadIdx.x / Lanes; row < p.rows; row += RowsAtOnce) gatherRow(m, arena, l, p, row, threadIdx.x % Lanes, Lanes);
  __syncthreads();
  for (int i = 0; i < m.depth; i++) {
    l = m.layers[i];
    residentProduct(arena + l.x, l.inStride, 1, arena + l.w, l.outStride, p.rows, l.out, l.in,
                    [&](int row, int column, Quad sums) { finishForward(m, arena, l, p, row, column, sums); });
    __syncthreads();
  }
  for (int top = 0; top < p.rows; top += RowsAtOnce) scoreRow<Lanes>(m, arena, l, p, top + threadIdx.x / Lanes);
  __syncthreads();
  if (p.flags & Measures) return;
  for (int i = m.depth - 1; i >= (m.scale < 0 ? 1 : 0); i--) {
    l = m.layers[i];
    residentBackward(arena, l, p.rows);
    __syncthreads();
  }
  for (int i = 0; i < m.groups; i++) {
    l = m.layers[i];
    residentProduct(arena + l.x, 1, l.inStride, arena + l.delta, l.outStride, l.in + l.bias, l.out, p.rows,
                    [&](int row, int column, Quad sums) { finishGradient(m, arena, l, p, row, column, sums); });
  }
  __syncthreads();
}

DEVICE void copyFloats(float* to, float* from, int count) {
  for (int i = 4 * threadIdx.x; i < count; i += 4 * ResidentThreads) quad(to + i) = quad(from + i);
}

DEVICE void residentRun(const Model& m) {
  float* arena = sharedMemory();
  copyFloats(arena, m.arena, m.arenaSize);
  __syncthreads();
  for (int i = 0, count = m.run->count; i < count; i++) {
    Piece p = m.run->pieces[i];
    residentPiece(m, arena, p);
  }
  copyFloats(m.arena, arena, 3 * m.stateSize);
}
