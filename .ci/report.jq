# From the events of `go test -json`: each package's result, and the output of what failed.
# A test may skip only for want of a GPU or, unless $hasData, of the real data files; any other skip is an error.
def text: map(.Output // empty) | add // "";
def ended(action): any(.Action == action);
def excused: test("NVIDIA|CUDA device") or (($hasData | not) and test("no real data files"));

group_by(.ImportPath, .Package, .Test)
| map(select(.[0].Test and ended("skip") and (text | excused | not))) as $needless
| (.[] | select((.[0].Test | not) or ((ended("pass") or ended("skip")) | not)) | text),
  ($needless | select(length > 0) | map(text) | add | "These tests must not skip:\n" + . | halt_error(1))
