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
// share that folder, and the original may be rebuilt, or vanish after go run.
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
	fmt.Fprintf(&script, "#!/bin/sh\n#SBATCH --job-name=margincheck\n#SBATCH --array=0-%d\n#SBATCH --cpus-per-task=%d\n", shards-1, cores)
	if !strings.ContainsAny(logs, "\"\\%\n\r") { // A directive cannot quote these; the logs then go where Slurm puts them.
		fmt.Fprintf(&script, "#SBATCH --output=\"%s/%%A_%%a.log\"\n", logs)
	}
	fmt.Fprintf(&script, "exec %s sweep run %s --out %s --shard \"$SLURM_ARRAY_TASK_ID/%d\" --workers \"${SLURM_CPUS_PER_TASK:-%d}\"\n",
		ShellQuote(pinned), ShellQuote(f.locate(filepath.Base(f.Path))), ShellQuote(dir), shards, cores)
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

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellQuote returns text as one word of a shell's command.
func ShellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
