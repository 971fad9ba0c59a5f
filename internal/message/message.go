// Package message makes notices and errors values: a place, a cause and the ways out.
// Each surface words the same value in its own terms. The command says --missing P,
// the library Options.Missing = "P", and a page leaves out what cannot be done there.
//
//	message.New("%v holds %v", message.Column(name), message.Quote(cell)).At(place).
//		Advise("fix the cell").Advise("pass %v", message.Missing.To(cell))
package message

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Message is a notice or an error. As an error it is worded for the library.
type Message struct { //nolint:errname // most are notices
	Place    Place
	Cause    Phrase
	Remedies []Phrase
}

// A Phrase is a format for fmt.Sprintf and its arguments. Those that are a Setting, several
// Settings, a Place, a Phrase, an error or several Messages are worded by the surface.
type Phrase struct {
	Format string
	Args   []any
}

// Optional returns an argument that a surface leaves out if it lacks one of its settings.
func Optional(format string, args ...any) Phrase { return Phrase{format, args} }

// New returns a message with a cause. Any error among the arguments is wrapped.
func New(format string, args ...any) *Message { return &Message{Cause: Phrase{format, args}} }

// At sets the message's place, and returns the message.
func (m *Message) At(place Place) *Message {
	m.Place = place
	return m
}

// In sets the message's place to a whole file, and returns the message.
func (m *Message) In(file string) *Message { return m.At(Place{File: file}) }

// Advise adds a way out, and returns the message. A surface that lacks one of its
// settings leaves it out, so give alternatives a call each.
func (m *Message) Advise(format string, args ...any) *Message {
	m.Remedies = append(m.Remedies, Phrase{format, args})
	return m
}

func (m *Message) Error() string { return Library.Word(m) }

// Unwrap returns the errors among the cause's arguments.
func (m *Message) Unwrap() (wrapped []error) {
	for _, arg := range m.Cause.Args {
		if err, ok := arg.(error); ok {
			wrapped = append(wrapped, err)
		}
	}
	return wrapped
}

// A Place is a file, or a line or row of it. Each part may be zero.
type Place struct {
	File string
	Line int // from 1
	Row  int // from 1, where there are no lines
}

// String gives "sales.csv:5001", "line 5001" or "the table, row 7".
func (p Place) String() string {
	switch {
	case p.Line > 0 && p.File == "":
		return fmt.Sprintf("line %d", p.Line)
	case p.Line > 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	case p.Row > 0 && p.File == "":
		return fmt.Sprintf("the table, row %d", p.Row)
	case p.Row > 0:
		return fmt.Sprintf("%s, row %d", p.File, p.Row)
	}
	return p.File
}

// A Surface is where messages are read.
type Surface struct {
	// Setting words a setting, or returns "" if the surface has no way to give it.
	Setting func(Setting) string
	// And joins several settings, if a space will not do.
	And string
	// Place, if set, words a place.
	Place func(Place) string
}

// WithFiles returns the surface with another name for each file.
func (s Surface) WithFiles(name func(string) string) Surface {
	s.Place = func(p Place) string {
		if p.File != "" {
			p.File = name(p.File)
		}
		return p.String()
	}
	return s
}

// Word returns the text of a message, or of an error that may wrap some.
func (s Surface) Word(err error) string {
	m, ok := err.(*Message) //nolint:errorlint // wrapped ones are reached below
	if !ok {
		return s.wordWrapper(err)
	}
	text, _ := s.wordPhrase(m.Cause)
	if m.Place != (Place{}) {
		text = s.wordPlace(m.Place) + ": " + text
	}
	var remedies []string
	for _, remedy := range m.Remedies {
		if worded, possible := s.wordPhrase(remedy); possible {
			remedies = append(remedies, worded)
		}
	}
	if remedies == nil {
		return text
	}
	return text + "; " + strings.Join(remedies, ", or ")
}

// Lines words each message.
func (s Surface) Lines(messages []*Message) (lines []string) {
	for _, m := range messages {
		lines = append(lines, s.Word(m))
	}
	return lines
}

// Without returns the messages that say something other than those that have been told.
func Without(messages, told []*Message) []*Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m *Message) bool {
		return slices.ContainsFunc(told, func(other *Message) bool { return Command.Word(other) == Command.Word(m) })
	})
}

// wordWrapper keeps what fmt.Errorf or errors.Join put round the errors they wrap.
func (s Surface) wordWrapper(err error) string {
	wrapped := []error{errors.Unwrap(err)}
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		wrapped = several.Unwrap()
	}
	text := err.Error()
	for _, inner := range wrapped {
		if inner != nil {
			text = strings.Replace(text, inner.Error(), s.Word(inner), 1)
		}
	}
	return text
}

// wordPhrase also reports whether the surface has all the phrase's settings.
func (s Surface) wordPhrase(p Phrase) (text string, possible bool) {
	args, possible := make([]any, len(p.Args)), true
	for i, arg := range p.Args {
		switch arg := arg.(type) {
		case Setting:
			if args[i] = s.Setting(arg); args[i] == "" {
				args[i], possible = arg.Flag, false
			}
		case []Setting:
			words := make([]string, len(arg))
			for j, setting := range arg {
				words[j] = s.Setting(setting)
			}
			args[i], possible = strings.Join(words, cmp.Or(s.And, " ")), possible && !slices.Contains(words, "")
		case []*Message:
			args[i] = List(s.Lines(arg))
		case Phrase:
			args[i] = ""
			if text, ok := s.wordPhrase(arg); ok {
				args[i] = text
			}
		case Place:
			args[i] = s.wordPlace(arg)
		case error:
			args[i] = s.Word(arg)
		default:
			args[i] = arg
		}
	}
	return fmt.Sprintf(p.Format, args...), possible
}

func (s Surface) wordPlace(p Place) string {
	if s.Place != nil {
		return s.Place(p)
	}
	return p.String()
}

// Notices is embedded, under an unexported name, in a public type that gives its
// notices as strings. [Of] then gives the same notices as values.
type Notices struct{ list []*Message }

// Hold returns Notices that have the messages.
func Hold(messages ...*Message) Notices { return Notices{messages} }

func (n Notices) held() []*Message { return n.list }

// Of returns the messages of a value that embeds Notices.
func Of(holder interface{ held() []*Message }) []*Message { return holder.held() }
