package sweep

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/internal/files"
)

// JobName is the name of the job script in a sweep's folder.
const JobName = "job.sbatch"

// WriteJob begins the folder, writes a Slurm job array that runs the sweep in shards,
// and returns the script. It puts a copy of this program in the folder too: the nodes
// share that folder, and the original may be rebuilt, or vanish after go run. The sweep
// file goes into the script, which Slurm copies, so that a queued job sees no later edit.
func (s *Store) WriteJob(f *File, shards, cores int) (string, error) {
	dir, err := filepath.Abs(s.Dir)
	if err != nil {
		return "", err
	}
	logs, pinned := filepath.Join(dir, "logs"), filepath.Join(dir, "margincheck")
	if err := cmp.Or(s.Begin(), os.MkdirAll(logs, 0o777), copyProgram(pinned)); err != nil {
		return "", err
	}

	var script strings.Builder
	fmt.Fprintf(&script, "#!/bin/sh\n#SBATCH --job-name=margincheck\n#SBATCH --array=0-%d\n", shards-1)
	fmt.Fprintf(&script, "#SBATCH --cpus-per-task=%d\n", cores)
	// A directive cannot quote these characters. The logs then go where Slurm puts them.
	if !strings.ContainsAny(logs, "\"\\%\n\r") {
		fmt.Fprintf(&script, "#SBATCH --output=\"%s/%%A_%%a.log\"\n", logs)
	}
	if len(f.Inputs()) > 0 {
		fmt.Fprintf(&script, "cd %s || exit 1\n", ShellQuote(f.locate(".")))
	}
	end := "END_OF_SWEEP"
	for strings.Contains(f.text, end) {
		end += "_"
	}
	fmt.Fprintf(&script, `exec %s sweep run - --out %s --shard "$SLURM_ARRAY_TASK_ID/%d"`,
		ShellQuote(pinned), ShellQuote(dir), shards)
	fmt.Fprintf(&script, ` --workers "${SLURM_CPUS_PER_TASK:-%d}"`, cores)
	fmt.Fprintf(&script, " <<'%s'\n%s\n%[1]s\n", end, strings.TrimRight(f.text, "\n"))
	return script.String(), files.Write(filepath.Join(dir, JobName), []byte(script.String()))
}

func copyProgram(to string) error {
	from, err := os.Executable()
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err == nil {
		err = files.Write(to, data)
	}
	if err != nil {
		return err
	}
	return os.Chmod(to, 0o755)
}

var plainWord = regexp.MustCompile(`^[\w.,:+/-]+$`)

// ShellQuote returns text as one word of a shell's command.
func ShellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
