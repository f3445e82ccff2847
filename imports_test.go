package margincheck_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/margincheck/margincheck/"

// dependencies returns all that each of our packages imports, directly or not,
// outside its tests. Our own packages go by their folder.
func dependencies(t *testing.T) map[string][]string {
	// The test cache sees only the files that a test touches itself.
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && filepath.Ext(path) == ".go" {
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "")) {
		names := strings.Fields(line)
		graph[names[0]] = names[1:]
	}
	return graph
}

func under(name string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return name == root || strings.HasPrefix(name, root+"/") })
}

// sides lists the packages that compute one result in two ways.
var sides = []struct{ one, other, shared []string }{
	{one: []string{"sim"}, other: []string{"theory", "asymptotics"}},
	{one: []string{"asymptotics"}, other: []string{"theory"}},
	{one: []string{"theory/bounds"}, other: []string{"internal/holdout"}},
	{one: []string{"internal/twolayer"}, other: []string{"internal/network"}},
	{one: []string{"internal/boundary"}, other: []string{"internal/boundaryoracle"}},
	{one: []string{"internal/selftrain"}, other: []string{"internal/selftrainoracle"}},
	// Two methods optimise one ODE, which has claims of its own.
	{one: []string{"theory/control"}, other: []string{"internal/bellman"}, shared: []string{"theory", "theory/internal/even"}},
}

// general lists what two sides may share: the model, and code that knows nothing of learning.
var general = []string{
	"model", "internal/fail", "internal/numeric", "internal/ode", "internal/parallel", "internal/rng", "internal/stats",
}

// A cross-check means nothing if one side can borrow the other's formula, or both a third package's.
func TestSidesShareOnlyGeneralCode(t *testing.T) {
	graph := dependencies(t)
	reach := func(roots []string) (reached []string) {
		for _, root := range roots {
			if _, exists := graph[root]; !exists {
				t.Errorf("there is no package %s", root)
			}
		}
		for name, deps := range graph {
			if under(name, roots...) {
				reached = append(append(reached, name), deps...)
			}
		}
		slices.Sort(reached)
		return slices.Compact(reached)
	}
	for _, pair := range sides {
		other := reach(pair.other)
		for _, name := range reach(pair.one) {
			if _, ours := graph[name]; ours && slices.Contains(other, name) && !slices.Contains(slices.Concat(general, pair.shared), name) {
				t.Errorf("%v and %v both reach %s", pair.one, pair.other, name)
			}
		}
	}
}

func TestPackagesKeepToTheirLayers(t *testing.T) {
	graph := dependencies(t)
	for name, deps := range graph {
		for _, dep := range deps {
			_, ours := graph[dep]
			switch {
			case name == "model" && ours:
				t.Errorf("model imports %s", dep)
			case under(dep, "pgregory.net/rapid"):
				t.Errorf("%s imports rapid outside its tests", name)
			case dep == "gonum.org/v1/plot" && !under(name, "cmd", "internal"):
				t.Errorf("the library package %s links the plotting code", name)
			case dep == "testing" && under(name, "cmd"):
				t.Errorf("%s links test code", name)
			}
		}
	}
}
