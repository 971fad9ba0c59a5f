#!/usr/bin/env bash
# Builds all that is needed to check the CUDA engine on a Linux machine that has a
# GPU and no Go. Copy the folder there, and run its check.sh.
#
#   bundle.sh FOLDER [amd64|arm64]
set -euo pipefail
if (($# < 1 || $# > 2)); then
  echo "usage: $0 FOLDER [amd64|arm64]" >&2
  exit 2
fi
mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/../.."
export CGO_ENABLED=0 GOOS=linux GOARCH=${2:-amd64}

go test -c -o "$folder/conformance" ./cuda
go build -o "$folder/bench" ./bench
go build -o "$folder/mlp" ./cmd/mlp

cat >"$folder/check.sh" <<'SCRIPT'
#!/usr/bin/env bash
# Runs the tests, the tests under compute-sanitizer, and the benchmark, which gets
# the arguments: -peers none, or -gpu-python PATH for a Python with JAX and PyTorch.
set -uo pipefail
cd "$(dirname "$0")"
export MLP_GPU_REQUIRED=1
./conformance || exit

failed=
if command -v compute-sanitizer >/dev/null; then
  for tool in memcheck racecheck synccheck initcheck; do
    compute-sanitizer --tool "$tool" --error-exitcode 1 ./conformance || failed+=" $tool"
  done
else
  echo "compute-sanitizer is not on PATH; conda-forge has it in cuda-sanitizer-api" >&2
  failed+=" compute-sanitizer"
fi
for precision in tf32 bf16; do
  ./bench -device cuda -precision "$precision" "$@" || failed+=" bench-$precision"
done
echo "${failed:+FAILED:}${failed:-All passed.}"
[[ -z $failed ]]
SCRIPT
chmod +x "$folder/check.sh"
