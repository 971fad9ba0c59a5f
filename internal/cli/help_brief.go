package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

const screenLines = 32

// everydayFlags are those that --help shows, in order. A command that is not here shows its
// own flags, without those that it shares with others.
var everydayFlags = map[string]string{
	"train":      "target output drop type holdout valid time effort hidden epochs preset json",
	"predict":    "output proba keep keep-all interval threshold positive strict",
	"eval":       "confusion digits target labels threshold positive json",
	"threshold":  "cost recall precision positive output json",
	"compare":    "target labels json",
	"inspect":    "target drop use type header separator sheet skip json",
	"cv":         "target folds group time drop type effort hidden epochs preset json",
	"tune":       "target output budget trials metric drop type valid time hidden preset json",
	"importance": "repeats rows target json",
	"plot":       "output row column image-size",
	"report":     "output title target threshold positive",
	"gradcheck":  "target preset hidden activation loss l2 init json",
}

// briefHelp is what --help shows: the whole help if that fits on a screen, and otherwise the
// everyday flags, under as much of the description as there is room for.
func briefHelp(cmd *cobra.Command) string {
	fits := func(text string) bool { return strings.Count(text, "\n") <= screenLines }
	if whole := help(cmd); fits(whole) || !cmd.HasParent() {
		return whole
	}
	const mostExamples = 3
	examples := strings.Split(cmd.Example, "\n")
	rest := "\n" + usageSection(cmd) + exampleSection(strings.Join(examples[:min(len(examples), mostExamples)], "\n")) +
		everyday(cmd).section() + "\n" + furtherHelp(cmd)
	paragraphs := strings.Split(cmd.Long, "\n\n")
	description := paragraphs[0] + "\n"
	for _, paragraph := range paragraphs[1:] {
		longer := description + "\n" + paragraph + "\n"
		if !fits(longer + rest) {
			break
		}
		description = longer
	}
	return description + rest
}

func everyday(cmd *cobra.Command) group {
	names, listed := everydayFlags[cmd.Name()]
	if !listed {
		return groupsOf(cmd)[0]
	}
	g := newGroup(ownFlags)
	for name := range strings.FieldsSeq(names) {
		if f := cmd.Flag(name); f != nil {
			g.AddFlag(f)
		}
	}
	return g
}

func furtherHelp(cmd *cobra.Command) string {
	return fmt.Sprintf("Every flag: 'mlp help %s'.", cmd.Name()) + topicPointers(cmd) + "\n"
}
