package stream

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// fileStudy writes Gaussian rows to NumPy files, and sends each down the path of a user's file.
type fileStudy struct {
	problem, solved model.Problem // streamed, and given to the ODE
	steps           string
	staleLabels     bool // each row is written with the label of the one before
}

const fileHorizon = 4

func fileClaim() verify.Claim {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.KOverT{K: 1}, Eta: 1, Delta: 0.2, Q0: 1}
	right := fileStudy{problem: p, solved: p, steps: unitRows}
	wrongEta, unscaled, stale := right, right, right
	wrongEta.solved.Eta, unscaled.steps, stale.staleLabels = 1.5, "centre,unit", true
	return claim.New(verify.Claim{
		ID: "stream/gaussian-file", Source: paper + ", the ODEs of the limit",
		Statement: "Gaussian data written to a file, read back, standardised and streamed follows the ODE.",
		Sides:     [2]string{"the ODE", "epochs over NumPy files, extrapolated in 1/d"},
	}, fileTest, right, map[string]fileStudy{
		"η off by half on one side":        wrongEta,
		"columns left on their own scales": unscaled,
		"labels shifted by one row":        stale,
	})
}

func fileTest(t *claim.T, s fileStudy) {
	limit := t.LimitAt(s.solved, fileHorizon)
	dir := claim.Must(os.MkdirTemp("", "margincheck"))
	defer os.RemoveAll(dir)

	// Shuffles of one file are not independent of it, so each file is one observation.
	dims, files := check.ByTier(t.Env, [2]int{20, 60}, [2]int{48, 144}), check.ByTier(t.Env, 200, 1200)
	var points [2][]model.Point
	for k, d := range dims {
		points[k] = claim.Map(t, files, func(i int) model.Point {
			return s.streamFile(t, filepath.Join(dir, fmt.Sprint(i, ".npy")), d, rng.New(t.Seed, uint64(d), uint64(i)))
		})
	}
	small, large := float64(dims[0]), float64(dims[1])
	for _, q := range []model.Quantity{model.Queries, model.Mistakes, model.Norm2} {
		var intercept stats.Moments // of the line in 1/d through a file of each size
		for i := range files {
			intercept.Add((large*points[1][i].Get(q) - small*points[0][i].Get(q)) / (large - small))
		}
		want, got := limit.Get(q), check.MeanOf(intercept)
		// The line leaves c/(d₁d₂) of a bias c/d². This allows c up to ten times the value.
		got.Systematic = 10 * want / (small * large)
		t.Add(got.Agrees(q.String(), want, want*check.ByTier(t.Env, 0.1, 0.03)))
	}
}

// streamFile returns the mean over shuffles of one fresh file, in the units of the ODE.
func (s fileStudy) streamFile(t *claim.T, path string, d int, random *rng.Source) model.Point {
	claim.Require(os.WriteFile(path, s.npy(d, random), 0o600))
	defer os.Remove(path)
	file := claim.Must(dataset.Load(path, dataset.Options{Label: "1"}))
	data := claim.Must((&lineup.Preparation{Steps: s.steps}).Data(file))
	p := s.problem
	o := stream.Options{Learner: stream.LearnerOf(p), Shuffles: 10, Seed: random.Uint64(), Workers: 1}
	r := measure(t, data, p.Delta, o, stream.Method{Policy: p.Policy})[0]
	return model.Point{Queries: r.Queries.Mean * fileHorizon, Mistakes: r.Mistakes.Mean * fileHorizon, Norm2: r.Norm2}
}

// npy returns a NumPy file with the label in the first column. Each other column
// has an offset and a scale of its own, for preprocessing to undo.
func (s fileStudy) npy(d int, random *rng.Source) []byte {
	rows := fileHorizon * d
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }",
		rows, d+1))
	file := append(make([]byte, 0, 128+4*rows*(d+1)), "\x93NUMPY\x01\x00\x76\x00"+header...)
	write := func(x float64) { file = binary.LittleEndian.AppendUint32(file, math.Float32bits(float32(x))) }
	teacher, x := make([]float64, d), make([]float64, d)
	random.FillNormal(teacher)
	previous := 1.0
	for range rows {
		random.FillNormal(x)
		label := math.Copysign(1, floats.Dot(teacher, x))
		if s.staleLabels {
			label, previous = previous, label
		}
		write(label)
		for j, value := range x {
			write(math.Pow10(j%3) * (value + float64(j%5)))
		}
	}
	return file
}
