package files

import (
	"os"
	"path/filepath"
	"testing"
)

func requireOnly(t *testing.T, path, content string, entries int) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		t.Errorf("the file holds %q, %v; want %q", got, err, content)
	}
	if found, _ := os.ReadDir(filepath.Dir(path)); len(found) != entries {
		t.Errorf("the folder holds %v; want %d entries", found, entries)
	}
}

func TestWriteFollowsLinksAndKeepsPermissions(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	if err := Write(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	requireOnly(t, path, "new", 2)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the permissions became %v", info.Mode())
	}
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	if Check(dir) == nil || Check(filepath.Join(dir, "absent", "file")) == nil {
		t.Error("a folder, or a file in no folder, was accepted")
	}
	if err := Check(filepath.Join(dir, "file")); err != nil {
		t.Error(err)
	}
	if found, _ := os.ReadDir(dir); len(found) != 0 {
		t.Errorf("Check left %v behind", found)
	}
}
