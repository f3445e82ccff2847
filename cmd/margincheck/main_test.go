package main

import (
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite our own recorded output")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"margincheck": main}) }

// TestScripts runs the command as a user would. Besides testscript's own
// commands, "status N ARGS…" runs margincheck and requires exit status N.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update && os.Getenv("CI") == "",
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": requireStatus},
	})
}

func requireStatus(ts *testscript.TestScript, negated bool, args []string) {
	want, err := strconv.Atoi(args[0])
	if err != nil || negated {
		ts.Fatalf("usage: status N ARGS…")
	}
	got := 0
	if err := ts.Exec("margincheck", args[1:]...); err != nil {
		exit, ok := err.(*exec.ExitError)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
