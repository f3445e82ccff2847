//go:build !amd64 || purego

package kernel

func routinesFor(string) *routines { return nil }
