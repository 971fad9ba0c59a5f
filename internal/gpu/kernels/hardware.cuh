// All that the kernels ask of the card beyond plain C++. ../emulator/hardware.h
// is the same for a CPU.
#pragma once

#define DEVICE __device__ __forceinline__
#define OUTLINED __device__ __noinline__
#define KERNEL(name, threads) extern "C" __global__ void __launch_bounds__(threads) name(const Launch launch)

// copyQuad starts to copy 16 aligned bytes to shared memory, or zeros unless present.
// endCopies closes a group of such copies, and awaitCopies returns when at most
// Pending of this thread's groups are unfinished.
#if __CUDA_ARCH__ >= 800
DEVICE void copyQuad(float* to, const float* from, bool present) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
               :
               : "r"(unsigned(__cvta_generic_to_shared(to))), "l"(__cvta_generic_to_global(from)), "r"(present ? 16 : 0)
               : "memory");
}
DEVICE void endCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int Pending>
DEVICE void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}
#else
DEVICE void copyQuad(float* to, const float* from, bool present) {
  *reinterpret_cast<float4*>(to) = present ? *reinterpret_cast<const float4*>(from) : make_float4(0, 0, 0, 0);
}
DEVICE void endCopies() {}
template <int Pending>
DEVICE void awaitCopies() {}
#endif

// The rest needs compute capability 8.0.

DEVICE unsigned roundTF32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return bits;
}

DEVICE unsigned roundBF16(float low, float high) {
  unsigned bits;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

// A warp adds a (16×8) · b (8×8) to c (16×8).
DEVICE void mmaTF32(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

// A warp adds a (16×16) · b (16×8) to c (16×8).
DEVICE void mmaBF16(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
