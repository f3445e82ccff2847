package view

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
)

func TestOnlyTheCommandNamesFlags(t *testing.T) {
	cause := fail.Invalid("line 2 is odd")
	title := fail.Suggest(cause, "if it is a title", "skip 2")
	several := fail.Suggest(cause, "", "missing drop", "label", "ignore")
	tooMuch := fail.TooMuchWork(fail.Param("horizon", 9, "ask for less"))
	for want, err := range map[string]error{
		"line 2 is odd": cause,
		"a.csv: line 2 is odd; if it is a title, give --skip 2":   fmt.Errorf("a.csv: %w", title),
		"line 2 is odd; give --missing drop, --label or --ignore": several,
		"--times 9: ask for less, or add --force":                 fail.Rename(tooMuch, "horizon", "times"),
	} {
		if got := Explain(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if strings.Contains(err.Error(), "--") || !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%q names a flag, or has lost its kind", err)
		}
	}
}

func TestTooMuchWorkKeepsItsKindAndParameter(t *testing.T) {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.All{}, Eta: 1, Q0: 1}
	_, err := sim.NewPlan(p, sim.Options{D: 1000, Runs: 1e9, Times: []float64{10}})
	param, ok := errors.AsType[*model.ParamError](err)
	if !ok || param.Param != "runs" || !errors.Is(err, sim.ErrTooMuchWork) {
		t.Errorf("an ensemble: %v", err)
	}
	contests := []stream.Contest{{Families: []stream.Family{{Method: stream.Method{Policy: model.All{}}}}}}
	options := stream.Options{Learner: stream.Learner{Rule: p.Rule, Eta: 1, Q0: 1}, Shuffles: 1}
	err = stream.Validate(stream.Gaussian{D: 1e6, Rows: 1e9}, contests, options)
	if !errors.Is(err, sim.ErrTooMuchWork) || !errors.Is(err, model.ErrInvalid) {
		t.Errorf("a stream: %v", err)
	}
}

func TestNoLibraryStringNamesAFlag(t *testing.T) {
	const root = "../../../.."
	flag, read := regexp.MustCompile(`--[a-z%]`), 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
		if err != nil || !isSource || strings.HasPrefix(name, "cmd/") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, 0)
		if err != nil {
			return err
		}
		read++
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && flag.MatchString(literal.Value) {
				t.Errorf("%s: %s names a flag; use fail.Suggest", name, literal.Value)
			}
		}
		return nil
	})
	if err != nil || read == 0 {
		t.Errorf("read %d files: %v", read, err)
	}
}
