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
	Comments  string // yes or no: whether a line that starts as a comment does is one
	Skip      int    // lines to leave out at the top
}

// StatesHeader reports whether the options say that there is a header.
func (o Options) StatesHeader() bool { return answers[strings.ToLower(o.Header)] == "yes" }

// WithoutOptions drops from an error the options that it suggests, for a file that takes none but the encoding.
func WithoutOptions(err error) error {
	if remedy, ok := errors.AsType[*fail.Remedy](err); ok && remedy.Settings[0] != "encoding" {
		return fail.Invalid("%v", err)
	}
	return err
}

// These map the spellings of an option to one.
var (
	answers    = map[string]string{"yes": "yes", "true": "yes", "no": "no", "false": "no"}
	decimals   = map[string]string{"point": "point", "dot": "point", ".": "point", "comma": "comma", ",": "comma"}
	delimiters = map[string]string{
		"comma": ",", "semicolon": ";", "tab": "\t", `\t`: "\t", "space": blanks, "whitespace": blanks, "pipe": "|",
		",": ",", ";": ";", "\t": "\t", " ": blanks, "|": "|",
		":": ":", "~": "~", "^": "^", "!": "!", "&": "&", "/": "/", "@": "@",
	}
)

// canonical checks the options, and gives each one spelling.
func (o Options) canonical() (_ Options, err error) {
	respell := func(name string, value *string, spellings map[string]string, allowed string) {
		canonical, ok := spellings[strings.ToLower(*value)]
		if !ok && *value != "" && !strings.EqualFold(*value, "auto") {
			err = fail.Param(name, *value, "must be %s", allowed)
		}
		*value = canonical
	}
	respell("delimiter", &o.Delimiter, delimiters, "comma, semicolon, tab, space or one of , ; | : ~ ^ ! & / @")
	respell("decimal", &o.Decimal, decimals, "point or comma")
	respell("header", &o.Header, answers, "yes or no")
	respell("comments", &o.Comments, answers, "yes or no")
	if o.Skip < 0 {
		err = fail.Param("skip", o.Skip, "must not be negative")
	}
	return o, err
}
