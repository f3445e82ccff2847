package kernel

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func readAssembly(t *testing.T) string {
	assembly, err := os.ReadFile("kernel_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	return string(assembly)
}

// When avo runs out of the 16 registers of AVX2 it silently takes those of AVX-512.
// A CPU that has both runs the result, so there only the text can show it.
func TestAVX2RoutinesNeedNoAVX512(t *testing.T) {
	onlyAVX512 := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d)\b|Requires: .*AVX512`)
	checked := 0
	for _, routine := range strings.Split(readAssembly(t), "\n// func ")[1:] {
		name, _, _ := strings.Cut(routine, "(")
		if !strings.HasSuffix(name, "AVX2") {
			continue
		}
		checked++
		if found := onlyAVX512.FindString(routine); found != "" {
			t.Errorf("%s needs AVX-512: %s", name, found)
		}
	}
	if checked == 0 {
		t.Error("found no AVX2 routine")
	}
}

// An SSE instruction among those of AVX is free on some CPUs, and a long stall on others.
func TestNoRoutineMixesInSSE(t *testing.T) {
	for _, found := range regexp.MustCompile(`(?m)^\t[^V/].*\bX\d+\b.*`).FindAllString(readAssembly(t), -1) {
		t.Errorf("an SSE instruction: %s", found)
	}
}
