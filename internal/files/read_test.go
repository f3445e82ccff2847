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

func TestReadStopsAtTheLimit(t *testing.T) {
	const limit = 1 << 20
	gzipped := func(size int) []byte {
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		z.Write(make([]byte, size))
		z.Close()
		return packed.Bytes()
	}
	for name, c := range map[string]struct {
		contents []byte
		refused  bool
	}{
		"plain, at the limit": {make([]byte, limit), false},
		"gzip, at the limit":  {gzipped(limit), false},
		"plain, past it":      {make([]byte, limit+1), true},
		"gzip, past it":       {gzipped(limit + 1), true},
		"gzip, far past it":   {bytes.Repeat(gzipped(limit), 100), true},
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, c.contents, 0o644); err != nil {
			t.Fatal(err)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		data, err := ReadAtMost(path, limit)
		runtime.ReadMemStats(&after)
		if refused := err != nil && strings.Contains(err.Error(), "limit of 1 MiB"); refused != c.refused ||
			!refused && len(data) != limit {
			t.Errorf("%s: got %d bytes, %v", name, len(data), err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 8*limit {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
	}
}
