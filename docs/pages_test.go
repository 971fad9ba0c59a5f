package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pages() []string { return append(must(filepath.Glob("*.md")), "../README.md") }

func read(page string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(page))), "\r\n", "\n")
}

var fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

type block struct {
	line int // of the page, where the code starts
	code string
}

func blocks(page string, languages ...string) (found []block) {
	text := read(page)
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		if slices.Contains(languages, text[at[2]:at[3]]) {
			found = append(found, block{1 + strings.Count(text[:at[4]], "\n"), text[at[4]:at[5]]})
		}
	}
	return found
}

func prose(page string) string { return fenced.ReplaceAllString(read(page), "") }

// links returns the relative ones, as paths from this folder with any #heading.
func links(page string) (found []string) {
	text := regexp.MustCompile("`[^`]*`").ReplaceAllString(prose(page), "")
	for _, link := range regexp.MustCompile(`(?:\]\(|(?:src|href)=")([^\s:)"]+)[)" ]`).FindAllStringSubmatch(text, -1) {
		if strings.HasPrefix(link[1], "#") {
			link[1] = filepath.Base(page) + link[1]
		}
		found = append(found, filepath.Join(filepath.Dir(page), link[1]))
	}
	return found
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(prose(page), -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	for _, page := range pages() {
		for _, link := range links(page) {
			path, heading, _ := strings.Cut(link, "#")
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if heading != "" && !slices.Contains(anchors(path), heading) {
				t.Errorf("%s: %s has no heading #%s", page, path, heading)
			}
		}
	}
}

// quoted returns what a pattern matches in the `code` of a page's running text and tables.
func quoted(page, pattern string) [][]string {
	spans := regexp.MustCompile("`[^`]+`").FindAllString(prose(page), -1)
	return regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(spans, "\n"), -1)
}

func TestTheTextNamesOnlyFlagsThatExist(t *testing.T) {
	const ofOtherPrograms = " --data-binary"
	known := strings.Fields(read("../api/flags.txt") + ofOtherPrograms)
	for _, page := range pages() {
		for _, span := range quoted(page, "`(?:--|mlp )[^`]*") {
			for _, name := range regexp.MustCompile(`--[a-z][a-z0-9-]*`).FindAllString(span[0], -1) {
				if !slices.Contains(known, name) {
					t.Errorf("%s names %s, which is not in api/flags.txt", page, name)
				}
			}
		}
	}
}

// Such as mlp.Fit, Config.Rate and model.Predict.
func TestTheTextNamesOnlyGoThatExists(t *testing.T) {
	members := map[string][]string{} // of packages and types, which are in lower case
	declaration := regexp.MustCompile(`(?m)^\S*?(\w+): \w+ (\w+)(?:, (?:field|method \S+) (\w+))?`)
	for _, d := range declaration.FindAllStringSubmatch(read("../api/go.txt"), -1) {
		members[d[1]] = append(members[d[1]], d[2])
		members[strings.ToLower(d[2])] = append(members[strings.ToLower(d[2])], d[3])
	}
	for _, page := range pages() {
		for _, name := range quoted(page, "[^\\w./](\\w+)\\.([A-Z]\\w*)") {
			if known := members[strings.ToLower(name[1])]; known != nil && !slices.Contains(known, name[2]) {
				t.Errorf("%s names %s.%s, which is not in api/go.txt", page, name[1], name[2])
			}
		}
	}
}
