# From `go list -json`, and as arguments the packages that start goroutines: the packages to test for races.
def tested: .TestGoFiles or .XTestGoFiles;
def starts: .ImportPath | IN($ARGS.positional[]);

map(select(starts and (tested | not)) | .ImportPath) as $untested
| .[] | select(tested and (starts or any(.Imports[]?; IN($untested[])))) | .ImportPath
