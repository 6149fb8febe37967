package segment

// Extent is a labelled range of a file's bytes.
type Extent struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
	// Column is empty for the header, checksums, footer and trailer.
	Column   string `json:"column,omitzero"`
	Section  string `json:"section"`
	Encoding string `json:"encoding,omitzero"`
	// Items is the number of values, bitmaps or checksums there.
	Items int `json:"items,omitzero"`
	// Damage is what Survey found wrong there.
	Damage string `json:"damage,omitzero"`
}

// Layout returns extents that cover the file exactly, in order. It reads nothing but the footer.
func (s *Segment) Layout() []Extent { return s.layout(int64(s.trailerAt())) }

func (s *Segment) layout(trailerAt int64) []Extent {
	extents := []Extent{{Length: headerBytes, Section: headerName}}
	for _, c := range s.footer.columns {
		for _, e := range c.sections {
			extents = append(extents, Extent{
				Offset: int64(e.offset), Length: int64(e.length),
				Column: c.name, Section: roles[e.role].name, Encoding: roles[e.role].encoding, Items: e.items,
			})
		}
	}
	checksumsAt, footerAt := int64(s.footer.checksumsAt), int64(s.footerAt)
	return append(extents,
		Extent{Offset: checksumsAt, Length: footerAt - checksumsAt, Section: checksumsName, Encoding: "crc32c", Items: int(footerAt-checksumsAt) / 4},
		Extent{Offset: footerAt, Length: trailerAt - footerAt, Section: footerName},
		Extent{Offset: trailerAt, Length: trailerBytes, Section: trailerName},
	)
}
