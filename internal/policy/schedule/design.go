package schedule

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"

	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Design is a schedule with all that is needed to run it on data. It is stored
// as JSON, in version 2 of the format, which docs/stream.md describes.
type Design struct {
	Schedule model.Schedule `json:"-"`
	Learner  Learner        `json:"learner"`
	Delta    float64        `json:"delta"`
	Budget   float64        `json:"budget"` // the share of the rows at which it stops buying labels
	Rows     int            `json:"rows"`
	D        int            `json:"d"`

	// These are empty for a Gaussian stream.
	Preprocess   string         `json:"preprocess"`
	FeatureNames []string       `json:"feature_names"`
	Scaler       *stream.Scaler `json:"scaler"`
}

// Learner is a [stream.Learner] in the words that a user types.
type Learner struct {
	Rule        string  `json:"rule"`
	Eta         float64 `json:"eta"`
	EtaSchedule string  `json:"eta_schedule"`
	Decay       float64 `json:"decay"`
	Q0          float64 `json:"q0"`
}

// Describe returns a learner in words.
func Describe(l stream.Learner) Learner {
	rate := "constant"
	if l.Rate != nil {
		rate = fmt.Sprint(l.Rate)
	}
	return Learner{fmt.Sprint(l.Rule), l.Eta, rate, l.Decay, l.Q0}
}

const maxDesignBytes = 256 << 20 // The basis of a whitening can hold millions of numbers.

var version2 = files.JSONHeader{Format: "margincheck-schedule", Version: 2}

type designLayout struct {
	files.JSONHeader
	Blocks []blockLayout `json:"blocks"`
	Design
}

type blockLayout struct {
	End         float64  `json:"end"`
	Low         float64  `json:"low"`
	High        *float64 `json:"high"` // null for no upper edge
	Probability float64  `json:"probability"`
}

// WriteDesign saves a design with every digit, whole or not at all.
func WriteDesign(path string, d Design) error {
	layout := designLayout{JSONHeader: version2, Design: d}
	for _, b := range d.Schedule.Blocks {
		block := blockLayout{End: b.End, Low: b.Lo, Probability: b.P}
		if !math.IsInf(b.Hi, 1) {
			block.High = &b.Hi
		}
		layout.Blocks = append(layout.Blocks, block)
	}
	data, err := json.MarshalIndent(layout, "", " ")
	if err != nil {
		return err
	}
	return files.Write(path, append(data, '\n'))
}

// ReadDesign loads a design. It returns nil if the file is not JSON, and so can only be
// a schedule of version 1. Every error is bad input, and names the file.
func ReadDesign(path string) (*Design, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // A pipe can be read only once.
		return nil, nil
	}
	data, err := files.ReadAtMost(path, maxDesignBytes)
	if err != nil {
		return nil, files.Named(path, err)
	}
	text, _ := files.Decode(data, "")
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, nil
	}
	var layout designLayout
	if err := version2.Decode(data, &layout); err != nil {
		return nil, files.Named(path, err)
	}
	for _, b := range layout.Blocks {
		block := model.Block{End: b.End, Lo: b.Low, Hi: math.Inf(1), P: b.Probability}
		if b.High != nil {
			block.Hi = *b.High
		}
		layout.Schedule.Blocks = append(layout.Schedule.Blocks, block)
	}
	if err := cmp.Or(layout.validate(), layout.checkComplete(text)); err != nil {
		return nil, files.Named(path, err)
	}
	return &layout.Design, nil
}

// checkComplete compares the layout with its text, since encoding/json reads a missing or null number as 0.
func (l designLayout) checkComplete(text []byte) error {
	var given, kept any
	again, err := json.Marshal(l)
	err = cmp.Or(err, json.Unmarshal(text, &given), json.Unmarshal(again, &kept))
	if err == nil && !reflect.DeepEqual(given, kept) {
		return errors.New("a field is missing, or a number is null")
	}
	return err
}

func (d Design) validate() error {
	if n := len(d.Schedule.Blocks); n == 0 || n > maxBlocks {
		return fmt.Errorf("it has %d blocks, and must have from 1 to %d", n, maxBlocks)
	}
	if bad, ok := errors.AsType[*model.ParamError](d.Schedule.Validate()); ok {
		return errors.New(bad.Reason) // It is about a field, so it must not be shown as a flag.
	}
	if l := d.Learner; l.Rule == "" || l.EtaSchedule == "" || !(l.Eta > 0) {
		return errors.New("its learner needs a rule, an eta_schedule and an eta above 0")
	}
	if d.Scaler == nil {
		return nil
	}
	if d.FeatureNames != nil && len(d.FeatureNames) != d.Scaler.Features {
		return fmt.Errorf("it names %d features, and its scaler takes %d", len(d.FeatureNames), d.Scaler.Features)
	}
	width, err := d.Scaler.Width()
	if err == nil && width != d.D {
		return fmt.Errorf("its scaler gives %d columns, but d is %d", width, d.D)
	}
	return err
}
