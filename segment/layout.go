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
}

// Layout returns extents that cover the file exactly, in order. It reads nothing but the footer.
func (s *Segment) Layout() []Extent {
	extents := []Extent{{Length: headerBytes, Section: headerName}}
	for _, c := range s.columns {
		for _, e := range c.sections {
			extents = append(extents, Extent{int64(e.offset), int64(e.length), c.name, roles[e.role].name, roles[e.role].encoding, e.items})
		}
	}
	checksumsAt, footerAt, trailerAt := int64(s.footer.checksumsAt), int64(s.footerAt), int64(s.trailerAt())
	return append(extents,
		Extent{Offset: checksumsAt, Length: footerAt - checksumsAt, Section: checksumsName, Encoding: "crc32c", Items: int(footerAt-checksumsAt) / 4},
		Extent{Offset: footerAt, Length: trailerAt - footerAt, Section: footerName},
		Extent{Offset: trailerAt, Length: trailerBytes, Section: trailerName},
	)
}
