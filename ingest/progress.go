package ingest

import "github.com/ogham/ogham/input"

// Progress says how far a pass over the sources has come.
type Progress struct {
	Records int64
	// Bytes of Total have been read. Total is 0 when a source is a stream.
	Bytes, Total int64
}

// Meter measures one pass.
type Meter struct {
	progress Progress
	earlier  int64 // the bytes of the sources that are done
	tell     func(Progress)
}

// NewMeter returns a meter that calls tell, unless that is nil, for each run of rows.
func NewMeter(sources []Source, tell func(Progress)) *Meter {
	m := &Meter{tell: tell}
	for _, source := range sources {
		size, known := source.size()
		if m.progress.Total += size; !known {
			return &Meter{tell: tell}
		}
	}
	return m
}

// Count adds rows of the current source.
func (m *Meter) Count(rows *input.Rows) {
	m.progress.Records += int64(rows.Batch.Len + len(rows.Bad))
	if m.progress.Bytes = m.earlier + rows.Offset; m.tell != nil {
		m.tell(m.progress)
	}
}

// NextSource follows the end of a source.
func (m *Meter) NextSource() { m.earlier = m.progress.Bytes }
