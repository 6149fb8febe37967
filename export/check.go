package export

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
)

// checkRestorable refuses rows that ingestion would not give back from a format.
func checkRestorable(batch *column.Batch, format Format) error {
	for i, v := range batch.Vectors {
		if err := checkText(v, format); err != nil {
			return fmt.Errorf("column %q %w", batch.Names[i], err)
		}
	}
	for row := 0; row < batch.Len && format != Parquet; row++ {
		size := int64(0)
		for _, v := range batch.Vectors {
			size += textBytes(v, row)
		}
		if size > input.MaxRecordBytes {
			return fmt.Errorf("a row takes about %d MiB as text, and a record may have %d: Parquet keeps it", size>>20, input.MaxRecordBytes>>20)
		}
	}
	return nil
}

// textBytes returns about how long a cell is, if it can be long.
func textBytes(v *column.Vector, row int) (size int64) {
	if t := v.Type.Sketch; v.Type.Kind == column.Sketch {
		return int64(v.Entries.Ends[row]-v.Entries.Starts[row]) * int64(t.EntryBytes+8*t.Width) * 4 / 3
	}
	for at, to := v.Span(row); at < to && v.Type.Kind == column.String; at++ {
		size += int64(len(v.Text(at)))
	}
	return size
}

// checkText completes a sentence about a column whose text a format would not give back.
func checkText(v *column.Vector, format Format) error {
	if v.Type.Kind != column.String {
		return nil
	}
	const instead = "JSON lines and Parquet keep it"
	for row := range v.Len {
		from, to := v.Span(row)
		for at := from; at < to; at++ {
			null, text, inList := v.IsNull(at), "", to-from > 1
			if !null {
				text = v.Text(at)
			}
			switch {
			case !utf8.ValidString(text):
				return fmt.Errorf("holds %.80q, which is not UTF-8 and so cannot be ingested", text)
			case format != CSV:
			case null && inList:
				return errors.New("holds a null within a list, which CSV would give back as the empty string: " + instead)
			case !null && text == "" && !inList:
				return errors.New("holds the empty string, which CSV would give back as null: " + instead)
			case strings.Contains(text, "\r\n"):
				return fmt.Errorf("holds %.80q, which CSV would give back without its carriage return: %s", text, instead)
			case strings.Contains(text, listDelimiter):
				return fmt.Errorf("holds %.80q, which CSV would give back as a list: %s", text, instead)
			}
		}
	}
	return nil
}
