// The sparse inputs. Their weights are a Layer of their own, with no x and no biases,
// that shares its y and delta with the first.
#pragma once

// eachQuad deals the quads of so many of a layer's rows out to all the grid's threads.
template <class Visit>
DEVICE void eachQuad(const Layer& l, int rows, Visit visit) {
  unsigned quads = (l.out + 3) / 4;
#pragma unroll 1
  for (unsigned q = blockIdx.x * RowThreads + threadIdx.x; q < rows * quads; q += gridDim.x * RowThreads) {
    visit(q / quads, q % quads * 4);
  }
}

// sumEntries returns Σ value·term(index) over a row's entries, in their order.
template <class Term>
DEVICE Quad sumEntries(const SparseRows& rows, int row, Term term) {
  Quad sums = {};
  for (long long e = rows.starts[row]; e < rows.starts[row + 1]; e++) {
    Quad terms = term(rows.indices[e]);
    for (int i = 0; i < 4; i++) sums.at[i] += rows.values[e] * terms.at[i];
  }
  return sums;
}

// y = Σ value·W[index], which finishForward adds to the first layer's sums.
DEVICE void forwardSparseRows(const Model& m, const Layer& l) {
  Piece p = m.run->current;
  SparseRows rows = m.run->sparse;
  eachQuad(l, p.rows, [&](int row, int column) {
    quad(m.arena + l.y + row * l.outStride + column) =
        sumEntries(rows, p.first + row, [&](int index) { return quad(m.arena + l.w + index * l.outStride + column); });
  });
}

// dW[input] = Σ value·delta[position] and the optimizer, for the inputs that a step touches.
// Its earlier pieces only keep their deltas. One thread makes each sum, so a run repeats exactly.
DEVICE void updateSparseRows(const Model& m, const Layer& l) {
  Piece p = m.run->current;
  float *kept = m.run->deltas, *latest = m.arena + l.delta;
  if (!(p.flags & Completes)) {
    eachQuad(l, p.rows, [&](int row, int column) {
      quad(kept + (long long)(p.position + row) * l.outStride + column) = quad(latest + row * l.outStride + column);
    });
    return;
  }
  p.flags &= ~Continues;  // these sums cover the whole step
  SparseRows byInput = m.run->byInput;
  eachQuad(l, p.touched, [&](int i, int column) {
    Quad gradient = sumEntries(byInput, p.firstTouched + i, [&](long long position) {
      float* delta = position < p.position ? kept + position * l.outStride : latest + (position - p.position) * l.outStride;
      return quad(delta + column);
    });
    finishGradient(m, m.arena, l, p, m.run->touched[p.firstTouched + i], column, gradient);
  });
}
