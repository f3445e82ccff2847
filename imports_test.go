package margincheck_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/margincheck/margincheck/"

// graph holds what each of our packages imports outside its tests. Our own
// packages go by their folder.
type graph map[string][]string

// readGraph reads every file, whatever its build constraints, so that the graph
// holds the imports of all builds at once.
func readGraph(t *testing.T, root string) graph {
	g := graph{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		path := filepath.Join(root, name)
		if entry.IsDir() {
			if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil || entry.Name() == "testdata" || entry.Name()[0] == '.' {
				return fs.SkipDir
			}
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folder := filepath.ToSlash(filepath.Dir(name))
		imports := g[folder]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
			imports = append(imports, strings.TrimPrefix(imported, module))
		}
		g[folder] = imports
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// reach returns these packages and all that they import, directly or not.
func (g graph) reach(roots ...string) []string {
	reached := slices.Clone(roots)
	for i := 0; i < len(reached); i++ {
		for _, name := range g[reached[i]] {
			if !slices.Contains(reached, name) {
				reached = append(reached, name)
			}
		}
	}
	return reached
}

func under(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return name == root || strings.HasPrefix(name, root+"/") })
}

// pair lists the packages that compute one result in two ways.
type pair struct {
	one, other []string
	shared     string // a package that both may use, with all that it imports
}

var pairs = []pair{
	{one: []string{"sim", "sim/stream"}, other: []string{"theory", "theory/control", "theory/bounds", "asymptotics"}},
	{one: []string{"sim/stream"}, other: []string{"sim"}},
	{one: []string{"asymptotics"}, other: []string{"theory", "theory/control"}},
	{one: []string{"theory/bounds"}, other: []string{"internal/oracle/holdout"}},
	{one: []string{"internal/twolayer"}, other: []string{"internal/twolayer/network"}},
	{one: []string{"internal/boundary"}, other: []string{"internal/boundary/oracle"}},
	{one: []string{"internal/selftrain"}, other: []string{"internal/selftrain/oracle"}},
	{one: []string{"theory"}, other: []string{"internal/oracle/saadsolla"}},
	// Two methods optimise one ODE, which has claims of its own.
	{one: []string{"theory/control"}, other: []string{"internal/oracle/bellman"}, shared: "theory"},
}

// general reports whether two sides may share a package: it is the model, or knows nothing of learning.
func general(name string) bool {
	return name == "model" || under(name, "internal/fail", "internal/parallel", "internal/num")
}

// leaks returns the packages of ours that both sides reach, and should not.
func (g graph) leaks(p pair) []string {
	other := g.reach(p.other...)
	return slices.DeleteFunc(g.reach(p.one...), func(name string) bool {
		_, ours := g[name]
		return !ours || !slices.Contains(other, name) || general(name) || slices.Contains(g.reach(p.shared), name)
	})
}

// A cross-check means nothing if one side can borrow the other's formula, or both a third package's.
func TestSidesShareOnlyGeneralCode(t *testing.T) {
	g := readGraph(t, ".")
	var listed []string
	for _, p := range pairs {
		listed = slices.Concat(listed, p.one, p.other)
		if leaks := g.leaks(p); len(leaks) > 0 {
			t.Errorf("%v and %v both reach %v", p.one, p.other, leaks)
		}
	}
	for _, name := range listed {
		if _, exists := g[name]; !exists {
			t.Errorf("there is no package %s", name)
		}
	}
	for name := range g {
		isSide := under(name, "sim", "theory", "asymptotics") && !strings.Contains(name, "/internal/") || strings.Contains(name, "/oracle")
		if isSide && !slices.Contains(listed, name) {
			t.Errorf("%s is one side of a result: list it in pairs", name)
		}
	}
}

func TestAnImportForAnotherCPUIsSeen(t *testing.T) {
	root := t.TempDir()
	for path, imported := range map[string]string{"sim/fast_arm64.go": module + "theory", "theory/limit.go": "math"} {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte("package p\nimport "+strconv.Quote(imported)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := readGraph(t, root).leaks(pairs[0]); !slices.Equal(got, []string{"theory"}) {
		t.Errorf("the sides share %v, want theory", got)
	}
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	g := readGraph(t, ".")
	for name := range g {
		forTests := strings.HasSuffix(name, "test")
		for _, dep := range g.reach(name)[1:] {
			_, ours := g[dep]
			switch {
			case ours && (name == "model" || general(name) && !general(dep)):
				t.Errorf("%s must know nothing of %s", name, dep)
			case under(dep, "pgregory.net/rapid", "testing") && !forTests:
				t.Errorf("%s links %s outside its tests", name, dep)
			case under(dep, "gonum.org/v1/plot", "github.com/olekukonko") && !under(name, "cmd"):
				t.Errorf("the library package %s links %s", name, dep)
			}
		}
	}
}
