// The scalar mathematics, as internal/ref states it. A NaN always passes through.
#pragma once

// In the order of engine.Activations and engine.AllLosses.
enum Activation { Identity, Sigmoid, Tanh, ReLU, LeakyReLU, ELU, SELU, GELU, SiLU, Mish };
enum Loss { SoftmaxLoss, SigmoidLoss, SquaredLoss, HuberLoss, PoissonLoss, PerceptronLoss, QuantileLoss };

struct Point {
  float value, slope;
};

DEVICE float sigmoid(float z) { return 1 / (1 + expf(-z)); }

DEVICE float softplus(float z) { return fmaxf(z, 0) + log1pf(expf(-fabsf(z))); }

OUTLINED Point activateSlowly(int f, float z) {
  constexpr float leak = 0.01f, alpha = 1.6732632423543772f, scale = 1.0507009873554805f;
  switch (f) {
    case Sigmoid:
      return {sigmoid(z), sigmoid(z) * sigmoid(-z)};
    case Tanh: {
      float y = tanhf(z);
      return {y, 1 - y * y};
    }
    case LeakyReLU:
      return z <= 0 ? Point{leak * z, leak} : Point{z, 1};
    case ELU:
      return z <= 0 ? Point{expm1f(z), expf(z)} : Point{z, 1};
    case SELU:
      return z <= 0 ? Point{scale * alpha * expm1f(z), scale * alpha * expf(z)} : Point{scale * z, scale};
    case GELU: {
      float cdf = erfcf(z * -0.7071067811865476f) / 2;
      return {z * cdf, cdf + z * expf(-z * z / 2) * 0.3989422804014327f};
    }
    case SiLU: {
      float s = sigmoid(z);
      return {z * s, s + z * s * sigmoid(-z)};
    }
    case Mish: {
      float t = tanhf(softplus(z));
      return {z * t, t + z * (1 - t * t) * sigmoid(z)};
    }
  }
  return {z, 1};
}

DEVICE Point activate(int f, float z) {
  if (f == ReLU) return z <= 0 ? Point{0, 0} : Point{z, 1};
  return activateSlowly(f, z);
}

// outputLoss compares one sum z with its target t. For softmax, z is the log of
// the probability.
OUTLINED Point outputLoss(int loss, float parameter, float z, float t) {
  switch (loss) {
    case SoftmaxLoss:
      return {-t * z, expf(z) - t};
    case SigmoidLoss:
      return {t * softplus(-z) + (1 - t) * softplus(z), sigmoid(z) - t};
    case SquaredLoss:
      return {(z - t) * (z - t), 2 * (z - t)};
    case HuberLoss: {
      float slope = fmaxf(-parameter, fminf(parameter, z - t));
      return {slope * (z - t - slope / 2), slope};
    }
    case PoissonLoss:
      return {expf(z) - t * z, expf(z) - t};
    case QuantileLoss: {
      float slope = z > t ? 1 - parameter : -parameter;
      return {slope * (z - t), slope};
    }
  }
  float y = 2 * t - 1;
  return y * z > 0 ? Point{0, 0} : Point{-y * z, -y};
}

// The dropout hash of internal/engine.
constexpr unsigned UnitStride = 0x9e3779b9;

DEVICE unsigned mix(unsigned h) {
  h = (h ^ h >> 16) * 0x85ebca6b;
  h = (h ^ h >> 13) * 0xc2b2ae35;
  return h ^ h >> 16;
}

DEVICE unsigned rowKey(unsigned long long seed, unsigned step, unsigned layer, unsigned position) {
  unsigned h = mix(mix(unsigned(seed >> 32) + UnitStride) + unsigned(seed));
  return mix(mix(mix(h + step * UnitStride) + layer) + position * UnitStride);
}

DEVICE float dropFactor(const Piece& p, unsigned key, unsigned unit) {
  return mix(key + unit * UnitStride) >> 8 < p.dropBelow ? 0 : p.dropScale;
}

DEVICE float flushSubnormal(float x) { return fabsf(x) < 0x1p-126f ? 0 : x; }
