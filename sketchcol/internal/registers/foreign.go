package registers

// DataSketchesFamily names the family of a DataSketches image that was given in place of another,
// by its serial version and family bytes. It returns "" for anything else.
func DataSketchesFamily(data []byte) string {
	if len(data) < 8 {
		return ""
	}
	switch version, family := data[1], data[2]; {
	case version >= 1 && version <= 4 && (family == 2 || family == 3):
		return "Theta"
	case version == 1 && family == 7:
		return "DataSketches HLL"
	case version >= 1 && version <= 3 && family == 8:
		return "quantiles"
	case version == 1 && family == 9:
		return "tuple"
	}
	return ""
}
