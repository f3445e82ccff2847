package files

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/margincheck/margincheck/internal/fail"
)

// lineEnds are rewritten in this order. Python's csv writes the first on Windows.
var lineEnds = [][]byte{[]byte("\r\r\n"), []byte("\r\n"), []byte("\r")}

// Text returns data as UTF-8 whose lines end in \n, with no byte order mark.
// What is not UTF-8 is UTF-16 if a mark says so, and else Windows-1252, which covers Latin-1.
func Text(data []byte) (_ []byte, err error) {
	if !utf8.Valid(data) {
		if data, _, err = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data); err != nil {
			return nil, fail.Invalid("cannot decode the text (%v); save it as UTF-8", err)
		}
	}
	data = bytes.TrimRight(bytes.TrimLeft(data, "\ufeff"), "\x1a") // DOS ends a file with Ctrl-Z.
	for _, end := range lineEnds {
		if bytes.Contains(data, end) {
			data = bytes.ReplaceAll(data, end, []byte("\n"))
		}
	}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, fail.Invalid("line %d: binary data where text was expected; unpack the file, or save it as UTF-8 text, and a table as CSV", 1+bytes.Count(data[:i], []byte("\n")))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fail.Invalid("the file is empty")
	}
	return data, nil
}
