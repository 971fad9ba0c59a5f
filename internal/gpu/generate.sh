#!/usr/bin/env bash
# Builds ptx/ from kernels/ with conda-forge's nvcc, which it installs on first use.
#
#   generate.sh          rewrite ptx/
#   generate.sh --check  fail unless ptx/ is what the sources give, ptxas assembles it,
#                        and our driver calls are those of cuda.h
#
# MLP_NVCC_PREFIX names the environment; the default is in the user's cache folder.
set -euo pipefail
cd "$(dirname "$0")"

# This release writes PTX ISA 8.0, which drivers from 525 on accept. A later one
# would need oldestDriver in driver.go raised.
version=12.0.76
prefix=${MLP_NVCC_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/mlp-nvcc-$version}
if [[ ! -x $prefix/bin/nvcc ]]; then
  micromamba create -y -q -p "$prefix" -c conda-forge "cuda-nvcc=$version"
fi
PATH=$prefix/bin:$PATH
nvcc --version | grep "V$version" >/dev/null || { echo "$prefix does not have nvcc $version" >&2; exit 1; }

build() {
  for module in f32_75 f32_80 tf32_80 bf16_80; do
    precision=${module%_*}
    nvcc -std=c++17 -ptx -Werror all-warnings -arch="compute_${module#*_}" -DARITHMETIC="${precision^^}" \
      kernels/kernels.cu -o "$1/$module.ptx"
  done
}

case ${1:-} in
'') build ptx; exit ;;
--check) ;;
*) echo "usage: $0 [--check]" >&2; exit 2 ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/ptx"
build "$scratch/ptx"
diff -rq ptx "$scratch/ptx" || { echo "the PTX is stale; run go generate ./internal/gpu" >&2; exit 1; }

for file in ptx/*.ptx; do
  [[ $file == *_75.ptx ]] && cards=(sm_75) || cards=(sm_80 sm_90)
  for card in "${cards[@]}"; do
    ptxas --warn-on-spills --warn-on-local-memory-usage -Werror -arch="$card" "$file" -o "$scratch/cubin"
  done
done

# Each call in driver.go must be the symbol that cuda.h means by its name. The
# emulator, which the tests hold our arguments to, must have cuda.h's signatures.
include=$(echo "$prefix"/targets/*/include)
sed -n 's/^\t\(cu[A-Za-z0-9]*\): *"\(.*\)",$/static_assert(std::string_view(EXPANDED(\1)) == "\2");/p' driver.go >"$scratch/symbols.h"
[[ -s $scratch/symbols.h ]]
g++ -std=c++17 -fsyntax-only -DWITH_CUDA_H -isystem "$include" -I. -I"$scratch" -x c++ - <<'SOURCE'
#include <string_view>
#include "emulator/driver.cpp"
#define QUOTED(name) #name
#define EXPANDED(name) QUOTED(name)
#include "symbols.h"
SOURCE
