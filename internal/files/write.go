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
// left as it was. It follows a symbolic link, and keeps the file's permissions.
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
	temp, err := createBeside(target)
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
	temp, err := createBeside(target)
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

func createBeside(path string) (*os.File, error) {
	name := partialPrefix(path) + rand.Text()
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// partialPrefix is short enough for any file system, and ends in the last dot of the name.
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
			_ = os.Remove(name) // Litter does no harm if it stays.
		}
	}
}

// withoutPath drops the name of the temporary file, which means nothing to a user.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
