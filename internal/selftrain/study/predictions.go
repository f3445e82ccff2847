package study

import (
	"bytes"
	"encoding/csv"
	"strconv"

	"github.com/margincheck/margincheck/internal/files"
)

// SavePredictions writes a CSV file with a line for each row of the target: its
// number from 1, then each model's class and confidence.
func (a Adaptation) SavePredictions(path string) error {
	var text bytes.Buffer
	w := csv.NewWriter(&text) // Writing to memory cannot fail.
	record := []string{"row"}
	for _, s := range a.Rows {
		record = append(record, string(s.Method), string(s.Method)+"_confidence")
	}
	_ = w.Write(record)
	for i := range a.Rows[0].labels {
		record = append(record[:0], strconv.Itoa(i+1))
		for _, s := range a.Rows {
			record = append(record, files.Inert(a.classes[s.labels[i]]),
				strconv.FormatFloat(s.confidence[i], 'g', -1, 64))
		}
		_ = w.Write(record)
	}
	w.Flush()
	return files.Write(path, text.Bytes())
}
