package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/margincheck/margincheck/model"
)

func FuzzParse(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		f.Add(spellings[name])
	}
	for _, c := range refusals {
		f.Add(c.text[:min(len(c.text), 100)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, header := range []string{"", "yes", "no"} {
			err := firstError(text, Options{Header: header})
			if err != nil && (!errors.Is(err, model.ErrInvalid) || strings.Contains(err.Error(), "\n")) {
				t.Fatalf("not a one-line refusal: %q", err)
			}
		}
	})
}

// FuzzQuoting checks the reader against the standard library's writer.
func FuzzQuoting(f *testing.F) {
	f.Add(`a "b", c`, "two\nlines")
	f.Fuzz(func(t *testing.T, a, b string) {
		if !utf8.ValidString(a) || !utf8.ValidString(b) || strings.ContainsAny(a+b, "\r\x00") {
			t.Skip("changed by decoding")
		}
		var buf bytes.Buffer
		if err := csv.NewWriter(&buf).WriteAll([][]string{{"1", a, b, "2"}, {"3", b, a, "4"}}); err != nil {
			t.Fatal(err)
		}
		tab := parse(t, buf.String(), Options{Delimiter: ",", Header: "no"})
		got := []string{tab.Text(0, 1), tab.Text(1, 1), tab.Text(1, 3)}
		if want := []string{strings.TrimSpace(a), strings.TrimSpace(b), "4"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkMillionRows(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	text := []byte("score,uncertainty,label\n")
	for range 1_000_000 {
		text = fmt.Appendf(text, "%v,%v,%d\n", r.Float64(), r.Float64(), r.IntN(2))
	}
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		tab, err := Parse("f.csv", text, Options{})
		if err != nil {
			b.Fatal(err)
		}
		_, err1 := numbers(tab, 0)
		_, err2 := numbers(tab, 1)
		_, err3 := tab.Labels(2, false)
		if err := errors.Join(err1, err2, err3); err != nil {
			b.Fatal(err)
		}
	}
}
