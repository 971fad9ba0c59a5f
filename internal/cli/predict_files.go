package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A predictJob is a file to read, and the place for its answers.
type predictJob struct {
	input string
	out   *output
}

// predictJobs returns this process's share of the inputs. Unless there is just one
// argument, no pattern and no cluster, name is a directory that gets a file for each.
func (a *app) predictJobs(name string, alsoRead, inputs []string, several bool) (jobs []predictJob, _ error) {
	if !several {
		out, err := a.newOutput(name, slices.Concat(alsoRead, inputs)...)
		if err == nil && hasExtension(name, ".mlp .xlsx .xls .parquet .gz .zip .npy .npz .mat") {
			err = usagef("the answers are CSV, or JSON with --json, which would not open as %q; end the name in .csv", name)
		}
		return []predictJob{{inputs[0], out}}, err
	}
	if name == "-" || hasExtension(name, ".csv .json") {
		return nil, usagef("several files, a pattern and --distributed need -o DIRECTORY, which gets the answers for each file")
	}
	names, sources := make([]string, len(inputs)), map[string]string{}
	for i, input := range inputs {
		if input == "-" || strings.HasPrefix(input, examplePrefix) {
			return nil, usagef("%q is not a file, so its answers have no name; predict from it alone", input)
		}
		names[i] = filepath.Join(name, a.answersName(input))
		if other, taken := sources[strings.ToLower(names[i])]; taken {
			return nil, usagef("the answers for %q and for %q would both go to %q; rename one, or predict from them apart", other, input, names[i])
		}
		sources[strings.ToLower(names[i])] = input
	}
	if err := os.MkdirAll(name, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the directory %s: %w; give another place with -o", name, cause(err))
	}
	for i, input := range inputs {
		if a.world != nil && i%a.world.Size() != a.world.Rank() {
			continue
		}
		out, err := a.newOutput(names[i], slices.Concat(alsoRead, inputs)...)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, predictJob{input, out})
	}
	return jobs, nil
}

// answersName turns data/part-1.parquet into part-1.csv.
func (a *app) answersName(input string) string {
	base := strings.TrimSuffix(filepath.Base(input), ".gz")
	if base = strings.TrimSuffix(base, filepath.Ext(base)); a.json {
		return base + ".json"
	}
	return base + ".csv"
}
