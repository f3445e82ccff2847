package margincheck_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const tutorial = "docs/extending.md"

func readText(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func goBlocks(t *testing.T, page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readText(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestTheTutorialShowsTheFileThatIsRun(t *testing.T) {
	shown := strings.Join(goBlocks(t, tutorial), "\n")
	if diff := cmp.Diff(readText(t, "docs/extending/research_test.go"), shown); diff != "" {
		t.Errorf("%s (-file +page):\n%s", tutorial, diff)
	}
}

// exampleFile makes one file of a page's blocks. A block of statements becomes a function that has a ctx
// and may return an error. The file imports whichever of the packages its text names.
func exampleFile(blocks, packages []string) string {
	var body strings.Builder
	for _, block := range blocks {
		if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+block, 0); err != nil {
			block = "func _(ctx context.Context) error {\n" + block + "\nreturn nil\n}\n"
		}
		body.WriteString(block)
	}
	code := regexp.MustCompile(`//.*|"[^"\n]*"`).ReplaceAllString(body.String(), "")
	file := "package example\n"
	for _, name := range packages {
		if regexp.MustCompile(`[^.\w]` + path.Base(strings.TrimSuffix(name, "/v2")) + `\.[A-Z]`).MatchString(code) {
			file += fmt.Sprintf("import %q\n", name)
		}
	}
	return file + body.String()
}

// The names that the manual shows are the ones that later releases keep.
func TestTheManualsGoExamplesCompile(t *testing.T) {
	packages := []string{"context", "errors", "fmt", "log", "math", "math/rand/v2", "os", "slices", "testing"}
	for name := range readGraph(t, ".") {
		if !strings.Contains(name, "internal") && name != "." {
			packages = append(packages, module+name)
		}
	}
	pages, _ := filepath.Glob("docs/*.md") // The pattern is well formed.
	compiled := 0
	for _, page := range append(pages, "README.md", "VERIFY.md") {
		blocks := goBlocks(t, page)
		if len(blocks) == 0 || page == filepath.FromSlash(tutorial) {
			continue
		}
		source, code := filepath.Join(t.TempDir(), "example.go"), exampleFile(blocks, packages)
		if err := os.WriteFile(source, []byte(code), 0o666); err != nil {
			t.Fatal(err)
		}
		if output, err := exec.CommandContext(t.Context(), "go", "build", source).CombinedOutput(); err != nil {
			t.Errorf("%s: %v:\n%s\nin\n%s", page, err, output, code)
		}
		compiled++
	}
	if compiled == 0 {
		t.Error("found no Go examples")
	}
}
