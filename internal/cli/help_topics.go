package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
)

// A topic is help that serves several commands: those that have its flag.
type topic struct{ name, title, flag, text string }

var topics = []topic{
	{"validation", "How do I validate?", "holdout", validationHelp},
	{"presets", "Presets", "preset", presetsHelp},
}

const validationHelp = `A score counts only on rows that were not trained on: the validation set. Training also uses those
rows to choose the best epoch. Pick the line that fits your data:

  I just want a good model     No flag. The auto preset sets a --reserve: rows that validate the
                               first four fifths of the epochs, and are then trained on too. The
                               score is from before they joined, and no row is wasted.
  I want the score of exactly  --holdout 0.2 sets a random fifth aside, and never trains on it.
  the model that is saved
  I have a validation file     --valid FILE uses it, and trains on all of DATA.
  I will predict the future    --time COL validates on the latest rows. With random rows the model
                               would have seen their neighbours, and the score would be too good.
  I want early stopping        --patience 10 stops after 10 epochs with no lower validation loss.
                               It uses the rows of --holdout or --valid, or else holds out a tenth.
  I want no validation         --holdout 0 trains on every row throughout, as the other presets do.

The rows that chose the epoch flatter it a little, and on a small table one split is rough.
'mlp cv' gives a firmer score, and its --group keeps the rows of one person or thing together. For
a final figure, run 'mlp eval' on a test set that played no part in training or tuning.`

// topicPointers says where the topics that concern a command are.
func topicPointers(cmd *cobra.Command) (text string) {
	for _, t := range topics {
		if cmd.Flag(t.flag) != nil {
			text += fmt.Sprintf(" On %s: 'mlp help %[1]s'.", t.name)
		}
	}
	return text
}

// helpCommand shows the whole help of a command, or a topic.
func (a *app) helpCommand(root *cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: "help [COMMAND|TOPIC]", Short: "Show every flag of a command, or a topic: validation, presets",
		Long: "Show every flag of a command, or a topic: validation, presets.",
	}
	for _, sub := range root.Commands() {
		cmd.ValidArgs = append(cmd.ValidArgs, sub.Name())
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if at := slices.IndexFunc(topics, func(t topic) bool { return len(args) > 0 && t.name == args[0] }); at >= 0 {
			a.printf("%s\n\n%s\n", topics[at].title, topics[at].text)
			return nil
		}
		about, _, _ := root.Find(args) // the root, if there is no such command
		if about == root && len(args) > 0 {
			return knownCommand(root, args)
		}
		a.printf("%s", help(about))
		return nil
	}
	return cmd
}
