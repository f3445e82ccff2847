package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestSweepOnSlurmEqualsALocalRun(t *testing.T) {
	t.Parallel()
	slurm := startSlurm(t)
	dir := filepath.Join(t.TempDir(), "it's a $folder")
	if err := os.Mkdir(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	file, local, cluster := filepath.Join(dir, "s.toml"), filepath.Join(dir, "local"), filepath.Join(dir, "cluster")
	writeTestFile(t, file, []byte(testSweep))
	want := mustExecute(t, "sweep", "run", file, "--out", local, "--format=json")

	slurm.output("margincheck", "sweep", "sbatch", file, "--out", cluster, "--shards=3")
	slurm.output("sbatch", "--wait", filepath.Join(cluster, "job.sbatch"))
	if logs := folderContents(t, filepath.Join(cluster, "logs")); len(logs) != 3 {
		t.Errorf("the array left the logs %q", logs)
	}
	if diff := cmp.Diff(want, mustExecute(t, "sweep", "merge", file, "--out", cluster, "--format=json")); diff != "" {
		t.Errorf("(-local +Slurm):\n%s", diff)
	}
	cells := func(dir string) map[string]string { return folderContents(t, filepath.Join(dir, "cells")) }
	if diff := cmp.Diff(cells(local), cells(cluster)); diff != "" {
		t.Errorf("cells (-local +Slurm):\n%s", diff)
	}
}

// privateSlurm is a one-node cluster on loopback. It never touches the machine's own.
type privateSlurm struct {
	t   *testing.T
	dir string
}

const slurmConfig = `ClusterName=local
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[3]d
SlurmdPort=%[4]d
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=%[2]s/munge.sock
StateSaveLocation=%[2]s/state
SlurmdSpoolDir=%[2]s/spool
SlurmctldPidFile=%[2]s/slurmctld.pid
SlurmdPidFile=%[2]s/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
NodeName=%[1]s NodeAddr=127.0.0.1 CPUs=%[5]d State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
`

// startSlurm skips the test if it cannot, unless MARGINCHECK_NEED_SLURM is set.
func startSlurm(t *testing.T) privateSlurm {
	unable := t.Skipf
	if os.Getenv("MARGINCHECK_NEED_SLURM") != "" {
		unable = t.Fatalf
	}
	for _, program := range []string{"munged", "mungekey", "slurmctld", "slurmd", "sbatch", "sinfo"} {
		if _, err := exec.LookPath(program); err != nil || os.Geteuid() != 0 {
			unable("a private Slurm needs root and %s (Debian: slurm-wlm and munge)", program)
		}
	}
	dir, err := os.MkdirTemp("", "slurm") // munged refuses the private parent of t.TempDir.
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(dir) })
		err = os.Chmod(dir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := privateSlurm{t, dir}
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	config := fmt.Appendf(nil, slurmConfig, host, dir, freePort(t), freePort(t), runtime.NumCPU())
	writeTestFile(t, dir+"/slurm.conf", config)
	s.output("mkdir", dir+"/state", dir+"/spool")
	s.output("mungekey", "--create", "--keyfile="+dir+"/munge.key")
	s.daemon("munged", "--foreground", "--key-file="+dir+"/munge.key", "--socket="+dir+"/munge.sock",
		"--pid-file="+dir+"/munged.pid", "--seed-file="+dir+"/munged.seed")
	s.await("munged", func() bool { _, err := os.Stat(dir + "/munged.pid"); return err == nil })
	s.daemon("slurmctld", "-D")
	s.daemon("slurmd", "-D")
	s.await("the node", func() bool {
		state, _ := s.command(t.Context(), "sinfo", "--noheader", "--format=%T").Output()
		return strings.TrimSpace(string(state)) == "idle"
	})
	return s
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s privateSlurm) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SLURM_CONF=" + s.dir + "/slurm.conf"}
	cmd.Dir = s.dir
	return cmd
}

func (s privateSlurm) output(name string, args ...string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	defer cancel()
	if output, err := s.command(ctx, name, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v: %s", name, err, output)
	}
}

func (s privateSlurm) daemon(name string, args ...string) {
	var log strings.Builder
	cmd := s.command(s.t.Context(), name, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 3 * time.Second
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = cmd.Wait() // It reports the signal that the end of the test sent.
		if s.t.Failed() {
			s.t.Logf("%s:\n%s", name, &log)
		}
	})
}

func (s privateSlurm) await(what string, ready func() bool) {
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s did not start", what)
		}
	}
}
