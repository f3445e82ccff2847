package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path with data. If it fails, an existing file is
// left as it was. It follows a symbolic link, keeps the file's permissions, and refuses a write-protected file.
func Write(path string, data []byte) error {
	if err := write(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
	}
	return nil
}

// Check reports why [Write] could not create path, so that a long computation
// can be refused before it starts.
func Check(path string) error {
	target, existing := resolve(path)
	if existing != nil && existing.IsDir() {
		return errors.New("it is a folder")
	}
	if existing != nil && !existing.Mode().IsRegular() {
		return nil
	}
	temp, err := createBeside(target, existing)
	if err != nil {
		return withoutPath(err)
	}
	return cmp.Or(temp.Close(), os.Remove(temp.Name()))
}

func write(path string, data []byte) error {
	target, existing := resolve(path)
	if existing != nil && !existing.Mode().IsRegular() {
		return os.WriteFile(target, data, 0o666) // A rename would replace the pipe or device itself.
	}
	temp, err := createBeside(target, existing)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err == nil && existing != nil {
		err = temp.Chmod(existing.Mode().Perm())
	}
	if err := cmp.Or(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}

// resolve follows links, and describes the file if there is one.
func resolve(path string) (string, fs.FileInfo) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Stat(path)
	if err != nil {
		return path, nil
	}
	return path, info
}

// createBeside makes the temporary file that will replace path.
func createBeside(path string, existing fs.FileInfo) (*os.File, error) {
	if existing != nil && isProtected(path, existing) {
		return nil, errors.New("permission denied: the file is write-protected")
	}
	name := partialPrefix(path) + rand.Text()
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// isProtected reports whether a file must be left alone, although a rename could replace it.
// A file that nobody may write is protected from root too, since containers run as root.
func isProtected(path string, info fs.FileInfo) bool {
	if info.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		file.Close()
	}
	return errors.Is(err, fs.ErrPermission)
}

// Replaces reports whether writing to path would replace other, or a file inside the folder other.
// Neither need exist yet. A device, such as /dev/null, is never replaced.
func Replaces(path, other string) bool {
	target, existing := resolve(path)
	if existing == nil {
		folder, name := filepath.Split(path)
		otherFolder, otherName := filepath.Split(other)
		return name == otherName && sameFile(folder+".", otherFolder+".")
	}
	target, _ = filepath.Abs(target)
	for ; existing.Mode().IsRegular() && target != filepath.Dir(target); target = filepath.Dir(target) {
		if sameFile(target, other) {
			return true
		}
	}
	return false
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// partialPrefix starts the name of every temporary file for path. It is short enough for any file system.
// What follows it has no dot, so [RemovePartial] can cut a name at its last one.
func partialPrefix(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".partial-%.50s.", filepath.Base(path)))
}

// RemovePartial removes what a killed [Write] left of these files, which share one folder.
func RemovePartial(paths ...string) {
	if len(paths) == 0 {
		return
	}
	prefixes := map[string]bool{}
	for _, path := range paths {
		prefixes[partialPrefix(path)] = true
	}
	dir := filepath.Dir(paths[0])
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := filepath.Join(dir, entry.Name()); prefixes[name[:strings.LastIndex(name, ".")+1]] {
			_ = os.Remove(name) // It does no harm if it stays.
		}
	}
}
