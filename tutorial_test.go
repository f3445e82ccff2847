package margincheck_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheTutorialShowsItsModule(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("docs/extending.md"), -1) {
		blocks = append(blocks, match[1])
	}
	if diff := cmp.Diff(read("docs/extending/research_test.go"), strings.Join(blocks, "\n")); diff != "" {
		t.Errorf("docs/extending.md (-module +page):\n%s", diff)
	}
}
