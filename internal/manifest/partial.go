package manifest

import "github.com/ogham/ogham/query"

const partialMagic = "OGHAMPAR"

// Partial says where the rows of a partial result came from.
type Partial struct {
	// Query is a digest of the query, and Segments has the IDs of those that were scanned.
	Query       string         `json:"query"`
	Segments    []string       `json:"segments"`
	Span        query.Interval `json:"span"`
	RowsScanned int64          `json:"rowsScanned"`
	// RowsChecksum is that of the segment that holds the rows.
	RowsChecksum uint64 `json:"rowsChecksum,string"`
}

// Encode returns the description in the manifest's frame. The rows follow it, as a segment.
func (p *Partial) Encode() ([]byte, error) { return frame(partialMagic, 0, p, nil) }

// DecodePartial undoes Partial.Encode, and returns the bytes that follow.
func DecodePartial(data []byte) (p *Partial, rest []byte, err error) {
	end := uint64(len(data))
	if end >= HeaderSize {
		end = min(end, HeaderSize+uint64(le.Uint32(data[lengthAt:])))
	}
	p = &Partial{}
	_, err = unframe(partialMagic, data[:end], p)
	return p, data[end:], err
}
