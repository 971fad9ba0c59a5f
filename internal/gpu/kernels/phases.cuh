// All of a step but its products: what comes before the first, and what is done to
// each one's sums before they are stored. The arena is in global or shared memory.
#pragma once

// gatherRow fills a row of the first layer's x. With an input scale, the unscaled
// row is the slope below that layer. So many lanes share the work.
DEVICE void gatherRow(const Model& m, float* arena, const Layer& l, const Piece& p, int row, int lane, int lanes) {
  const float* __restrict__ from = m.run->inputs + (long long)m.run->order[p.first + row] * l.in;
  float* __restrict__ x = arena + l.x + row * l.inStride;
  if (m.scale < 0) {
#pragma unroll 4
    for (int i = lane; i < l.in; i += lanes) x[i] = from[i];
    return;
  }
  float* __restrict__ below = arena + l.below + row * l.inStride;
  const float* __restrict__ scale = arena + m.scale;
#pragma unroll 4
  for (int i = lane; i < l.in; i += lanes) {
    below[i] = from[i];
    x[i] = from[i] * scale[i];
  }
}

// finishForward takes four sums of x·W, and stores y = f(x·W + b) and f′, after dropout.
DEVICE void finishForward(const Model& m, float* arena, const Layer& l, const Piece& p, int row, int column, Quad z) {
  if (l.bias) {
    Quad b = quad(arena + l.w + l.in * l.outStride + column);
    for (int i = 0; i < 4; i++) z.at[i] += b.at[i];
  }
  int at = row * l.outStride + column;
  if (l.afterSparse) {
    Quad sparse = quad(arena + l.y + at);
    for (int i = 0; i < 4; i++) z.at[i] += sparse.at[i];
  }
  if (l.hidden) {
    unsigned key = p.dropBelow ? rowKey(m.seed, p.number, l.number, p.position + row) : 0;
    Quad slope;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      Point f = activate(l.activation, z.at[i]);
      float kept = p.dropBelow ? dropFactor(p, key, column + i) : p.dropScale;
      z.at[i] = column + i < l.out ? f.value * kept : float(column + i == l.out);
      slope.at[i] = column + i < l.out ? f.slope * kept : 0;
    }
    quad(arena + l.delta + at) = slope;
  }
  quad(arena + l.y + at) = z;
}

// finishBackward takes four sums of delta·Wᵀ, and multiplies the slopes below by them.
DEVICE void finishBackward(float* arena, const Layer& l, int row, int column, Quad sums) {
  Quad& below = quad(arena + l.below + row * l.inStride + column);
  Quad slope = below;
  for (int i = 0; i < 4; i++) slope.at[i] *= sums.at[i];
  below = slope;
}

// finishGradient takes four sums of xᵀ·delta, and follows or stores the gradient.
DEVICE void finishGradient(const Model& m, float* arena, const Layer& l, const Piece& p, int row, int column, Quad g) {
  int at = l.w + row * l.outStride + column;
  bool weights = row < l.in;
  Quad w = quad(arena + at);
  if (p.flags & Continues) {
    Quad earlier = quad(m.run->gradient + at);
    for (int i = 0; i < 4; i++) g.at[i] += earlier.at[i];
  }
  if (p.flags & Completes && weights) {
    for (int i = 0; i < 4; i++) g.at[i] += m.l2 * w.at[i];
  }
  if (!(p.flags & Updates)) {
    quad(m.run->gradient + at) = g;
    return;
  }
  float rate = p.rate * (weights ? l.rate : l.biasRate), keep = weights ? p.keep : 1;
  Quad first = quad(arena + m.stateSize + at), second = {};
  if (m.optimizer == Adam) second = quad(arena + 2 * m.stateSize + at);
#pragma unroll
  for (int i = 0; i < 4; i++) {
    float direction = first.at[i] = flushSubnormal(m.beta1 * first.at[i] + g.at[i]);
    if (m.optimizer == Adam) {
      second.at[i] = flushSubnormal(m.beta2 * second.at[i] + g.at[i] * g.at[i]);
      direction = p.adamFirst * direction / (sqrtf(p.adamSecond * second.at[i]) + m.epsilon);
    } else if (m.optimizer == Nesterov) {
      direction = g.at[i] + m.beta1 * direction;
    }
    w.at[i] = flushSubnormal(keep * w.at[i] - rate * direction);
  }
  quad(arena + at) = w;
  quad(arena + m.stateSize + at) = first;
  if (m.optimizer == Adam) quad(arena + 2 * m.stateSize + at) = second;
}

template <int Lanes>
DEVICE float sumOfLanes(float x) {
  for (int other = Lanes / 2; other > 0; other /= 2) x += __shfl_xor_sync(~0u, x, other);
  return x;
}

template <int Lanes>
DEVICE float maxOfLanes(float x) {
  for (int other = Lanes / 2; other > 0; other /= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, other));
  return x;
}

// scoreRow turns a row of the last layer's sums into its loss and its delta. Lanes
// neighbouring threads share the row. A whole warp must call it, even for rows
// beyond the piece.
template <int Lanes>
DEVICE void scoreRow(const Model& m, float* arena, const Layer& l, const Piece& p, int row) {
  const Run& run = *m.run;
  bool present = row < p.rows;
  int lane = threadIdx.x % Lanes, width = present ? l.out : 0, at = present ? row * l.outStride : 0;
  long long source = present ? run.order[p.first + row] : 0;
  int label = present && run.labels ? run.labels[source] : 0;
  float weight = present && run.weights ? run.weights[source] : 1;
  const float* z = arena + l.y + at;

  float top = 0, logTotal = 0;
  if (m.loss == SoftmaxLoss) {
    float total = 0;
    top = -INFINITY;
#pragma unroll 1
    for (int j = lane; j < width; j += Lanes) top = fmaxf(top, z[j]);
    top = maxOfLanes<Lanes>(top);
#pragma unroll 1
    for (int j = lane; j < width; j += Lanes) total += expf(z[j] - top);
    logTotal = logf(sumOfLanes<Lanes>(total));
  }
  float loss = 0;
#pragma unroll 1
  for (int j = lane; j < width; j += Lanes) {
    float t = !run.labels ? run.targets[source * l.out + j] : float(l.out == 1 ? label : label == j);
    Point f = outputLoss(m.loss, m.lossParameter, z[j] - top - logTotal, m.targetScale * t + m.targetShift);
    loss += f.value;
    arena[l.delta + at + j] = f.slope * (weight * p.rowFactor);
    if (run.sums) run.sums[(long long)(p.first + row) * l.out + j] = z[j];
  }
  loss = sumOfLanes<Lanes>(loss);
  if (present && lane == 0) m.losses[row] += weight * loss;
}
