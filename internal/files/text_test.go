package files

import (
	"errors"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, encoding, want string }{
		{"é\r\nb\rc\r\r\n", "", "é\nb\nc\n"},
		{"\ufeffé", "", "é"},
		{"\ufeffé", "latin1", "é"},
		{"\xff\xfe\xe9\x00", "", "é"},
		{"\xe9\x00", "utf-16le", "é"},
		{"\xe9", "latin1", "é"},
		{"\xe4\xe0", "cp1251", "да"},
	} {
		if got, err := Decode([]byte(c.data), c.encoding); string(got) != c.want {
			t.Errorf("%q as %q: got %q, %v; want %q", c.data, c.encoding, got, err, c.want)
		}
	}
}

func TestDecodeGuessesNoEncoding(t *testing.T) {
	for _, c := range []struct{ data, encoding, want string }{
		{"é\r\nb\r20 \xb0C\n", "", "line 3 is not UTF-8"},
		{"\ufeffa\n\xe9", "", "line 2 is not UTF-8"},
		{strings.Repeat("é\n", 9000) + "\xe9\n", "", "line 9001 is not UTF-8"},
		{"a\n\xe9\n", "utf-8", "line 2 is not utf-8"},
		{"a\x00b\x00", "", "line 1: binary data"},
		{"a", "runes", "must name an encoding"},
	} {
		_, err := Decode([]byte(c.data), c.encoding)
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q as %q: got %v, want %q", c.data, c.encoding, err, c.want)
		}
	}
}
