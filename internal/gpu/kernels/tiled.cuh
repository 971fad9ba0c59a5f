// A step as a chain of launches, each over tiles of a product. Grids are sized for
// the longest piece; a block that finds no rows returns.
#pragma once

constexpr int RowThreads = 128;

// startPiece gathers a row in each block, and makes the next piece the current one.
DEVICE void startPiece(const Model& m, const Layer& l) {
  Piece p = m.run->pieces[m.run->next];
  if (blockIdx.x == 0 && threadIdx.x == 0) m.run->current = p;
  if (int(blockIdx.x) < p.rows) gatherRow(m, m.arena, l, p, blockIdx.x, threadIdx.x, RowThreads);
}

// countPiece advances the step counter. Only startPiece reads it, in another launch.
DEVICE void countPiece(const Model& m) {
  if (blockIdx.x == 0 && threadIdx.x == 0) m.run->next++;
}

struct Corner {
  int top, left;
};

template <class S>
DEVICE Corner cornerOf(unsigned tile, int columns) {
  unsigned across = (columns + S::N - 1) / S::N;
  return {int(tile / across * S::M), int(tile % across * S::N)};
}

// y = f(x·W + b)
template <class Arithmetic, class S>
DEVICE void forwardTile(const Model& m, const Layer& l) {
  Piece p = m.run->current;
  Corner c = cornerOf<S>(blockIdx.x, l.out);
  if (c.top >= p.rows) return;
  multiply<Arithmetic, S, AlongRows, DownColumns>(
      {m.arena + l.x, l.inStride, p.rows}, {m.arena + l.w, l.outStride, l.out}, l.in, c.top, c.left,
      [&](int row, int column, Quad sums) { finishForward(m, m.arena, l, p, row, column, sums); });
}

// A last layer no wider than a tile, and its loss.
template <class Arithmetic>
DEVICE void forwardAndScore(const Model& m, Layer l) {
  constexpr int Lanes = Small::Threads / Small::M;
  l.hidden = false;  // as it is; the compiler can then leave out the activations
  forwardTile<Arithmetic, Small>(m, l);
  __syncthreads();
  Piece p = m.run->current;
  scoreRow<Lanes>(m, m.arena, l, p, blockIdx.x * Small::M + threadIdx.x / Lanes);
  countPiece(m);
}

// The loss of a wider last layer, a row to a warp.
DEVICE void scoreRows(const Model& m, const Layer& l) {
  Piece p = m.run->current;
  scoreRow<32>(m, m.arena, l, p, (blockIdx.x * RowThreads + threadIdx.x) / 32);
  countPiece(m);
}

// below = (delta·Wᵀ) ⊙ f′
template <class Arithmetic, class S>
DEVICE void backwardTile(const Model& m, const Layer& l) {
  int rows = m.run->current.rows;
  Corner c = cornerOf<S>(blockIdx.x, l.in);
  if (c.top >= rows) return;
  multiply<Arithmetic, S, AlongRows, AlongRows>(
      {m.arena + l.delta, l.outStride, rows}, {m.arena + l.w, l.outStride, l.in}, l.out, c.top, c.left,
      [&](int row, int column, Quad sums) { finishBackward(m.arena, l, row, column, sums); });
}

// xᵀ·delta and the optimizer, for a tile of any layer. One block sums over all
// rows, so there are no atomics and a run repeats exactly.
template <class Arithmetic, class S>
DEVICE void updateTile(const Model& m) {
  Piece p = m.run->current;
  int group = 0;
  while (group + 1 < m.groups && m.layers[group + 1].firstTile <= int(blockIdx.x)) group++;
  Layer l = m.layers[group];
  Corner c = cornerOf<S>(blockIdx.x - l.firstTile, l.out);
  multiply<Arithmetic, S, DownColumns, DownColumns>(
      {m.arena + l.x, l.inStride, l.in + l.bias}, {m.arena + l.delta, l.outStride, l.out}, p.rows, c.top, c.left,
      [&](int row, int column, Quad sums) { finishGradient(m, m.arena, l, p, row, column, sums); });
}
