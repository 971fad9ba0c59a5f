package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A parser is a flag's value that is checked, and stored, as it is read.
type parser func(text string) error

func (p parser) Set(text string) error { return p(text) }
func (parser) String() string          { return "" }
func (parser) Type() string            { return "VALUE" }

func choice[T ~string](value *T, choices ...T) parser {
	return func(text string) error {
		if *value = T(strings.ToLower(text)); !slices.Contains(choices, *value) {
			return fmt.Errorf("the choices are %s", listed(choices))
		}
		return nil
	}
}

// listed gives "a, b or c".
func listed[T ~string](choices []T) (text string) {
	for i, c := range choices {
		switch {
		case i > 0 && i == len(choices)-1:
			text += " or "
		case i > 0:
			text += ", "
		}
		text += string(c)
	}
	return text
}

func atLeast(value *int, least int) parser { return between(value, least, math.MaxInt) }

func between(value *int, least, most int) parser {
	return func(text string) (err error) {
		switch *value, err = strconv.Atoi(text); {
		case err != nil || *value < least:
			return fmt.Errorf("it must be a whole number, %d or more", least)
		case *value > most:
			return fmt.Errorf("it must be %d or less", most)
		}
		return nil
	}
}

// number takes a finite number for which ok holds; want says which those are.
func number(value *float64, want string, ok func(float64) bool) parser {
	return func(text string) (err error) {
		if *value, err = strconv.ParseFloat(text, 64); err != nil || !isFinite(*value) || !ok(*value) {
			return fmt.Errorf("it must be a number %s", want)
		}
		return nil
	}
}

func positive(value *float64) parser {
	return number(value, "above 0", func(x float64) bool { return x > 0 })
}

func notNegative(value *float64) parser {
	return number(value, "that is 0 or more", func(x float64) bool { return x >= 0 })
}

func share(value *float64) parser {
	return number(value, "from 0 up to but not including 1", func(x float64) bool { return x >= 0 && x < 1 })
}

// path refuses an empty name, which an unset shell variable gives, rather than take it for no flag.
func path(value *string) parser {
	return func(text string) error {
		if *value = text; text == "" {
			return errors.New("it must name a file")
		}
		return nil
	}
}

// splitList cuts "a,b" at its commas; \, is a comma within an item.
func splitList(text string) []string {
	items := strings.Split(strings.ReplaceAll(text, `\,`, "\x00"), ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(strings.ReplaceAll(item, "\x00", ","))
	}
	return items
}

// commaList adds the items of each use of a flag.
func commaList(items *[]string) parser {
	return func(text string) error {
		if *items = append(*items, splitList(text)...); slices.Contains(*items, "") {
			return errors.New("a name is empty")
		}
		return nil
	}
}

// columnList is commaList for columns, in whose names a comma with a space after it is usual.
func columnList(items *[]string) parser {
	return func(text string) error {
		return commaList(items)(strings.NewReplacer(`\,`, `\,`, ", ", `\, `).Replace(text))
	}
}

// pairs takes a list of KEY=VALUE, which is shown in errors as form. A key may hold commas.
func pairs(form string, add func(key, value string) error) parser {
	return func(text string) error {
		for {
			key, rest, _ := strings.Cut(text, "=")
			item, rest, more := strings.Cut(rest, ",")
			item = key + "=" + item
			at := strings.LastIndex(item, "=")
			if at < 1 || at == len(item)-1 {
				return fmt.Errorf("the form is %s", form)
			}
			if err := add(strings.TrimSpace(strings.ReplaceAll(item[:at], `\,`, ",")), item[at+1:]); err != nil || !more {
				return err
			}
			text = rest
		}
	}
}

// parseSize reads 512MB or 2GiB; the units are powers of 1024 either way.
func parseSize(text string) (int64, error) {
	digits := strings.TrimRight(strings.ToUpper(text), "KMGTIB ")
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(strings.ToUpper(text)[len(digits):]), "B"), "I")
	power := slices.Index([]string{"", "K", "M", "G", "T"}, unit)
	size, err := strconv.ParseFloat(digits, 64)
	if size = math.Ldexp(size, 10*power); err != nil || power < 0 || !(size >= 1 && size < 1<<62) {
		return 0, errors.New("it must be a size such as 512MB or 8GB")
	}
	return int64(size), nil
}
