// Package files reads a user's file, undoing gzip and within a limit on size,
// and writes a file whole or not at all.
package files

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"

	"github.com/margincheck/margincheck/internal/fail"
)

// Limits on one file.
const (
	MaxBytes  = 1 << 30 // after decompression
	MaxValues = 1 << 27 // rows × columns: 1 GiB as float64
)

// Read returns the contents of a file or pipe, decompressed if it is gzipped.
// Its errors leave the path to [Named].
func Read(path string) ([]byte, error) { return ReadAtMost(path, MaxBytes) }

// Named puts the path in front of an error in reading it, and marks it as bad input. Nil stays nil.
func Named(path string, err error) error {
	if err == nil {
		return nil
	}
	return fail.Invalid("%s: %w", path, withoutPath(err))
}

// withoutPath drops the operation and the file that package os names, which may be a temporary one.
func withoutPath(err error) error {
	if pathErr, ok := err.(*fs.PathError); ok {
		return pathErr.Err
	}
	return err
}

// ReadAtMost is [Read] with a limit of its own, in bytes.
func ReadAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fail.Invalid("is a folder, not a file")
	}
	tooLarge := fail.Invalid("holds more than the limit of %d MiB", limit>>20)
	if info.Size() > limit {
		return nil, tooLarge
	}
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	data := buf.Bytes()
	if int64(len(data)) <= limit && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		if data, err = gunzip(data, limit+1); err != nil {
			return nil, fail.Invalid("damaged or incomplete gzip file (%v)", err)
		}
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
		return nil, fail.Invalid("line 1: this is a Git LFS pointer, not the data; fetch it with `git lfs pull`")
	}
	return data, nil
}

// gunzip inflates at most n bytes.
func gunzip(packed []byte, n int64) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(z, n))
}
