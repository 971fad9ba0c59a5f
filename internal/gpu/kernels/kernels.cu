// The kernels, compiled once for each ARITHMETIC: F32, TF32 and BF16.
// ../launch.go has their block sizes too.

#ifdef __CUDACC__
#include "hardware.cuh"
#endif
#include "model.cuh"
#include "functions.cuh"
#include "phases.cuh"
#include "product.cuh"
#include "resident.cuh"
#include "tiled.cuh"
#include "sparse.cuh"

KERNEL(resident, ResidentThreads) { residentRun(launch.model); }

KERNEL(gather, RowThreads) { startPiece(launch.model, launch.layer); }
KERNEL(forwardSmall, Small::Threads) { forwardTile<ARITHMETIC, Small>(launch.model, launch.layer); }
KERNEL(forwardLarge, Large::Threads) { forwardTile<ARITHMETIC, Large>(launch.model, launch.layer); }
KERNEL(forwardScore, Small::Threads) { forwardAndScore<ARITHMETIC>(launch.model, launch.layer); }
KERNEL(score, RowThreads) { scoreRows(launch.model, launch.layer); }
KERNEL(backwardSmall, Small::Threads) { backwardTile<ARITHMETIC, Small>(launch.model, launch.layer); }
KERNEL(backwardLarge, Large::Threads) { backwardTile<ARITHMETIC, Large>(launch.model, launch.layer); }
KERNEL(updateSmall, Small::Threads) { updateTile<ARITHMETIC, Small>(launch.model); }
KERNEL(updateLarge, Large::Threads) { updateTile<ARITHMETIC, Large>(launch.model); }
KERNEL(forwardSparse, RowThreads) { forwardSparseRows(launch.model, launch.layer); }
KERNEL(updateSparse, RowThreads) { updateSparseRows(launch.model, launch.layer); }
