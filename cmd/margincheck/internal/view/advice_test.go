package view

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

func TestOnlyTheCommandNamesFlags(t *testing.T) {
	cause := fail.Invalid("line 2 is odd")
	for want, err := range map[string]error{
		"line 2 is odd": cause,
		"a.csv: line 2 is odd; if it is a title, give --skip 2":   fmt.Errorf("a.csv: %w", fail.Suggest(cause, "if it is a title", "skip 2")),
		"line 2 is odd; give --missing drop, --label or --ignore": fail.Suggest(cause, "", "missing drop", "label", "ignore"),
		"--times 9: ask for less, or add --force":                 fail.Rename(fail.TooMuchWork(fail.Param("horizon", 9, "ask for less")), "horizon", "times"),
	} {
		if got := Explain(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if strings.Contains(err.Error(), "--") || !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%q names a flag, or has lost its kind", err)
		}
	}
}
