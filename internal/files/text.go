package files

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/margincheck/margincheck/internal/fail"
)

// lineEnds are rewritten in this order. Python's csv module writes the first on Windows.
var lineEnds = [][]byte{[]byte("\r\r\n"), []byte("\r\n"), []byte("\r")}

// Decode returns data as UTF-8 whose lines end in \n. A byte order mark settles the encoding.
// Without one it is the named encoding, or UTF-8 if the name is empty. Errors leave the path to [Named].
func Decode(data []byte, name string) ([]byte, error) {
	var decoder transform.Transformer = transform.Nop
	if name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fail.Param("encoding", name,
				"must name an encoding, such as latin1, cp1251, shift_jis or utf-16le")
		}
		decoder = named.NewDecoder()
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator), data)
	// A decoder writes U+FFFD for bytes that its encoding does not have.
	if i := bytes.IndexRune(text, utf8.RuneError); name != "" && i >= 0 {
		text, err = text[:i], encoding.ErrInvalidUTF8
	}
	for _, end := range lineEnds {
		if bytes.Contains(text, end) {
			text = bytes.ReplaceAll(text, end, []byte("\n"))
		}
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return nil, fail.Invalid("line %d: binary data where text was expected; "+
			"unpack the file, or save it as UTF-8 text, and a table as CSV", lastLine(text[:i]))
	}
	if err != nil {
		err = fail.Invalid("line %d is not %s text", lastLine(text), cmp.Or(name, "UTF-8"))
		return nil, fail.Suggest(err, "to name the file's encoding, such as latin1", "encoding")
	}
	text = bytes.TrimRight(bytes.TrimLeft(text, "\ufeff"), "\x1a") // DOS ends a file with Ctrl-Z.
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, fail.Invalid("the file is empty")
	}
	return text, nil
}

// lastLine returns the number of the line on which text ends.
func lastLine(text []byte) int { return 1 + bytes.Count(text, []byte("\n")) }
