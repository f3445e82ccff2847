// Package files reads a user's file, undoing gzip and within a limit on size,
// and writes a file whole or not at all.
package files

import (
	"bytes"
	"compress/gzip"
	"errors"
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
func Read(path string) ([]byte, error) { return read(path, MaxBytes) }

// Named puts the path in front of an error in reading it, and marks it as bad input.
func Named(path string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok {
		err = pathErr.Err
	}
	return fail.Invalid("%s: %w", path, err)
}

func read(path string, limit int64) ([]byte, error) {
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
	if info.Size() > limit {
		return nil, tooLarge(limit)
	}
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	data := buf.Bytes()
	if int64(len(data)) > limit {
		return nil, tooLarge(limit)
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		if data, err = gunzip(data, limit); err != nil {
			return nil, err
		}
	}
	return data, CheckPointer(data)
}

func tooLarge(limit int64) error {
	return fail.Invalid("holds more than the limit of %d MiB; use a part of the data", limit>>20)
}

// gunzip inflates twice: first only to count, since the size in the trailer
// is modulo 2³² and may lie.
func gunzip(packed []byte, limit int64) ([]byte, error) {
	damaged := func(err error) error { return fail.Invalid("damaged or incomplete gzip file (%v)", err) }
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, damaged(err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(z, limit+1))
	if err != nil {
		return nil, damaged(err)
	}
	if size > limit {
		return nil, tooLarge(limit)
	}
	data := make([]byte, size)
	if err = z.Reset(bytes.NewReader(packed)); err == nil {
		_, err = io.ReadFull(z, data)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(err)
	}
	return data, nil
}

// CheckPointer refuses the stub that Git LFS leaves in place of a file.
func CheckPointer(data []byte) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
		return fail.Invalid("line 1: this is a Git LFS pointer, not the data; fetch it with `git lfs pull`")
	}
	return nil
}
