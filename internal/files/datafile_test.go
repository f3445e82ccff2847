package files

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestLimitComesBeforeAllocation(t *testing.T) {
	const limit = 4 << 20
	var bomb bytes.Buffer
	z := gzip.NewWriter(&bomb)
	z.Write(make([]byte, limit+1))
	z.Close()
	for name, contents := range map[string][]byte{"plain": make([]byte, limit+1), "gzip": bomb.Bytes()} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, contents, 0o644); err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := read(path, limit)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") || used > limit/8 {
			t.Errorf("%s: got %v after allocating %d bytes", name, err, used)
		}
		if data, err := read(path, limit+1); len(data) != limit+1 {
			t.Errorf("%s, at the limit: got %d bytes, %v", name, len(data), err)
		}
	}
}
