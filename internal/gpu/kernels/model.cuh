// What the host tells the kernels. ../abi.go has the same, field for field.
#pragma once

enum Optimizer { SGD, Nesterov, Adam };

enum Flags {
  Continues = 1,  // earlier pieces of the step have left their gradient
  Completes = 2,  // the step's last piece, which adds the L2 term
  Updates = 4,    // the gradient is followed, not stored
  Measures = 8,   // forward only
};

// A Piece is a step, or as much of one as the buffers hold.
struct Piece {
  int first, rows;  // of Run::order
  int position;     // of the first row in the step's batch
  int number, flags;
  int firstTouched, touched;  // of Run::touched, in a piece that Completes
  unsigned dropBelow;
  float dropScale, rowFactor, rate, keep, adamFirst, adamSecond;
};

// SparseRows are those of internal/engine.
struct SparseRows {
  const long long* starts;
  const int* indices;
  const float* values;
};

// A Run is a list of pieces and the rows they draw on. It lives on the card, so
// one graph serves every step.
struct Run {
  const float *inputs, *targets, *weights;
  const int *labels, *order;
  const Piece* pieces;
  float *sums, *gradient;  // either may be null
  SparseRows sparse;       // a row for each of order
  const int* touched;      // the sparse inputs that each step touches
  SparseRows byInput;      // a row for each of touched, whose indices are positions in its step
  float* deltas;           // the first layer's, from the step's earlier pieces
  int count, next;
  Piece current;
};

// A Layer's matrices are offsets into the arena. Their rows are padded with zeros
// to a stride, except that a row of x has a 1 after its last input: so xᵀ·delta has
// the biases' gradient as its last row, just where w has the biases.
//
// The input scale is a further layer that has no inputs, only biases.
struct Layer {
  int in, out, inStride, outStride;
  int bias, activation, number, hidden;
  int afterSparse;  // y starts with the sums over the sparse inputs
  int w;          // (in + bias) × out
  int x, below;   // rows × in; below is the delta of the layer before
  int y, delta;   // rows × out; delta holds f′ until the backward pass multiplies it
  int firstTile;  // of its weights, among those of all layers
  float rate, biasRate;
};

struct Model {
  float* arena;  // the parameters, the optimizer's two sums, then every x and delta
  Run* run;
  const Layer* layers;
  double* losses;  // a running total for each row of a piece
  unsigned long long seed;
  int depth, groups;  // layers, without and with the input scale
  int scale;          // its offset, or −1
  int stateSize, arenaSize;
  int loss, optimizer;
  float targetScale, targetShift, lossParameter, l2, beta1, beta2, epsilon;
};

// Launch is the argument of every kernel.
struct Launch {
  Model model;
  Layer layer;
};

// A Quad is four neighbours in a row, moved by one instruction.
struct alignas(16) Quad {
  float at[4];
};

DEVICE Quad& quad(float* p) { return *reinterpret_cast<Quad*>(p); }

// Within the 48 KiB that every card gives a block.
constexpr int SharedFloats = 12 * 1024;
__shared__ Quad sharedQuads[SharedFloats / 4];

DEVICE float* sharedMemory() { return reinterpret_cast<float*>(sharedQuads); }
