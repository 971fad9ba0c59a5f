package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md, and record additions in api/flags.txt")

func TestCommandsPageIsCurrent(t *testing.T) {
	const page = "../../docs/commands.md"
	want := commandsPage((&app{}).root())
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(readFile(t, page), "\r\n", "\n") != want {
		t.Error("docs/commands.md is stale; run: go test ./internal/cli -run CommandsPage -update")
	}
}

// commandsPage lists a group of flags once, and links to it from the later commands that have it.
func commandsPage(root *cobra.Command) string {
	page := "# Commands\n\n<!-- Made from the commands by: go test ./internal/cli -run CommandsPage -update -->\n\n" +
		markdown(root.Long) + "\n```sh\n" + root.Example + "\n```\n\n| Command | Does |\n|---|---|\n"
	for _, cmd := range root.Commands() {
		page += fmt.Sprintf("| [`%s`](#mlp-%s) | %s |\n", usageLine(cmd), cmd.Name(), cmd.Short)
	}
	general := flagTable(groupsOf(root)[0])
	page += "\nEvery command takes these flags.\n\n" + general +
		"\n`mlp COMMAND --help` shows the everyday flags of a command, and `mlp help COMMAND` all of them.\n"
	for _, t := range topics {
		page += fmt.Sprintf("\n## %s\n\n`mlp help %s`\n\n%s", t.title, t.name, markdown(t.text))
	}
	firstWith := map[string]string{}
	for _, cmd := range root.Commands() {
		page += fmt.Sprintf("\n## mlp %s\n\n`%s`\n\n%s", cmd.Name(), usageLine(cmd), markdown(cmd.Long))
		if cmd.Example != "" {
			page += "\n```sh\n" + cmd.Example + "\n```\n"
		}
		var shared []string
		for _, g := range groupsOf(cmd) {
			switch table := flagTable(g); {
			case table == general:
			case firstWith[table] != "":
				shared = append(shared, fmt.Sprintf("[%s](#mlp-%s)", g.title, firstWith[table]))
			default:
				page, firstWith[table] = page+"\n**"+g.title+"**\n\n"+table, cmd.Name()
			}
		}
		if shared != nil {
			page += "\nIt also takes the flags under: " + strings.Join(shared, ", ") + ".\n"
		}
	}
	return page
}

// markdown sets the indented lines of a help text as code, and its flags in backquotes.
func markdown(text string) (page string) {
	flags, inBlock := regexp.MustCompile(`--[a-z][a-z0-9-]*(=\w+)?`), false
	for line := range strings.Lines(text + "\n") {
		if indented := strings.HasPrefix(line, "  "); indented != inBlock {
			page, inBlock = page+"```\n", indented
		}
		if !inBlock {
			line = flags.ReplaceAllString(line, "`$0`")
		}
		page += strings.TrimPrefix(line, "  ")
	}
	if inBlock {
		page += "```\n"
	}
	return page
}

func flagTable(g group) string {
	table, cell := "| Flag | Meaning |\n|---|---|\n", strings.NewReplacer("|", `\|`, `\`, `\\`)
	g.VisitAll(func(f *pflag.Flag) {
		form, usage := describeFlag(f)
		table += "| `" + cell.Replace(form) + "` | " + cell.Replace(strings.TrimSpace(markdown(usage))) + " |\n"
	})
	return table
}

func TestHelpNamesOnlyFlagsThatExist(t *testing.T) {
	root, known := (&app{}).root(), map[string]bool{}
	for _, cmd := range root.Commands() {
		for _, g := range groupsOf(cmd) {
			g.VisitAll(func(f *pflag.Flag) { known["--"+f.Name] = true })
		}
	}
	texts := map[string]string{}
	for _, cmd := range append(root.Commands(), root) {
		texts[cmd.Name()] = help(cmd)
	}
	for _, topic := range topics {
		texts[topic.name] = topic.text
	}
	for subject, text := range texts {
		for _, name := range regexp.MustCompile(`--[a-z][a-z0-9-]*`).FindAllString(text, -1) {
			if !known[name] {
				t.Errorf("the help of %s names %s, which no command has", subject, name)
			}
		}
	}
}
