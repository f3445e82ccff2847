package table

import (
	"errors"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// Options settle what a file leaves open. The zero value detects everything.
type Options struct {
	Encoding  string // of a file with no byte order mark; UTF-8 if empty
	Delimiter string // comma, semicolon, tab, space, or one character
	Decimal   string // point or comma
	Header    string // yes or no
	Skip      int    // lines to pass over at the top
}

// StatesHeader reports whether the options say that there is a header.
func (o Options) StatesHeader() bool {
	set, _ := o.settings()
	return set.header == yes
}

// WithoutOptions drops from an error the options that it suggests, for a file that takes none.
func WithoutOptions(err error) error {
	if _, ok := errors.AsType[*fail.Remedy](err); ok {
		return fail.Invalid("%v", err)
	}
	return err
}

type choice int

const (
	detect choice = iota
	yes
	no
)

// settings are Options once checked.
type settings struct {
	delimiter byte // 0 to detect
	marks     marks
	header    choice
	skip      int
}

var delimiterNames = map[string]byte{
	"": 0, "auto": 0, "comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' ', "whitespace": ' ', "pipe": '|',
}

func (o Options) settings() (settings, error) {
	set := settings{skip: o.Skip}
	var named bool
	if set.delimiter, named = delimiterNames[strings.ToLower(o.Delimiter)]; !named {
		if len(o.Delimiter) != 1 || !strings.Contains(",;\t |:~^!&/@", o.Delimiter) {
			return set, fail.Param("delimiter", o.Delimiter, "must be comma, semicolon, tab, space or one of , ; | : ~ ^ ! & / @")
		}
		set.delimiter = o.Delimiter[0]
	}
	switch strings.ToLower(o.Decimal) {
	case "", "auto":
	case "point", "dot", ".":
		set.marks = marks{point: true, stated: true}
	case "comma", ",":
		set.marks = marks{comma: true, stated: true}
	default:
		return set, fail.Param("decimal", o.Decimal, "must be point or comma")
	}
	switch strings.ToLower(o.Header) {
	case "", "auto":
	case "yes", "true":
		set.header = yes
	case "no", "false":
		set.header = no
	default:
		return set, fail.Param("header", o.Header, "must be yes or no")
	}
	if o.Skip < 0 {
		return set, fail.Param("skip", o.Skip, "must not be negative")
	}
	return set, nil
}
