package input

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// recordsToSearch is how far down a header may be, and how many rows its choice rests on.
const recordsToSearch = 40

// opening is the first records of a file, as one delimiter splits them.
type opening struct {
	format Format
	// records has nil for one that does not split. Blank ones are left out.
	records [][]string
	offsets []int
}

// findHeader returns the format that a file's start calls for, and the offset of its header, above which
// people put titles. The header is the record that has the most of the expected names. If none has any,
// the shape of the records decides.
func findHeader(start []byte, format Format, expected []string) (Format, int) {
	start = start[:wholeLines(start)]
	if format.Kind == TSV && quotesEveryField(start) && (format.Delimiter == "" || format.Delimiter == "\t") {
		format.Kind, format.Delimiter = CSV, "\t"
	}
	usual := format.withDelimiters()
	delimiters := []string{usual.Delimiter}
	if format.Delimiter == "" {
		delimiters = append(delimiters, slices.DeleteFunc(slices.Clone(usualDelimiters), func(d string) bool { return d == usual.Delimiter || d == usual.ListDelimiter })...)
	}
	names := map[string]bool{}
	for _, name := range expected {
		names[Fold(name)] = true
	}
	best, offset, top := usual, 0, []int{0}
	for _, delimiter := range delimiters {
		format.Delimiter = delimiter
		o := readOpening(start, format.withDelimiters())
		if at, score := o.header(names); slices.Compare(score, top) > 0 {
			best, offset, top = o.format, o.offsets[at], score
		}
		if len(delimiters) == 1 || !bytes.Contains(start[:firstLine(start)], []byte(delimiter+" ")) {
			continue
		}
		// A space after every delimiter, in the header and in each row, is part of the delimiter.
		format.Delimiter += " "
		o = readOpening(start, format.withDelimiters())
		if at, score := o.header(names); slices.Compare(score, top) >= 0 && o.isRegular(at) {
			best, offset, top = o.format, o.offsets[at], score
		}
	}
	return best, offset
}

// quotesEveryField looks at the first line of TSV.
func quotesEveryField(start []byte) bool {
	for field := range bytes.SplitSeq(bytes.TrimSpace(start[:firstLine(start)]), []byte("\t")) {
		if len(field) < 2 || field[0] != '"' || field[len(field)-1] != '"' {
			return false
		}
	}
	return true
}

func readOpening(start []byte, format Format) opening {
	o, s := opening{format: format}, newSplitter(format)
	for at := 0; at < len(start) && len(o.records) < recordsToSearch; {
		next, err := s.split(start, at)
		if err != nil || !s.blank(start) {
			var record []string
			for i := 0; err == nil && i < len(s.fields); i++ {
				record = append(record, string(s.fields[i].appendText(nil, start)))
			}
			o.records, o.offsets = append(o.records, record), append(o.offsets, at)
		}
		at = next
	}
	return o
}

// header returns the likeliest record and its score, which is nil if none will do.
func (o opening) header(names map[string]bool) (at int, score []int) {
	for i, record := range o.records {
		matches := o.countNames(record, names)
		// Once a record has several of the names, a later one with no more is a row, even a wider one.
		if score != nil && score[0] >= max(matches, 2) {
			continue
		}
		// A title may be one of the names, and so may a value: the first is too short, and the second among numbers.
		fits := o.spans(i) && (i == 0 || !slices.ContainsFunc(record, looksLikeValue))
		if matches == 0 && (!fits || len(record) < 2) || !fits && i > 0 && matches < 2 {
			continue
		}
		this := []int{matches, 0, 0, 0}
		if fits {
			this = []int{matches, 1, o.countOfWidth(i), len(record)}
		}
		if score == nil || slices.Compare(this[:2], score[:2]) > 0 {
			at, score = i, this
		}
	}
	return at, score
}

func (o opening) countNames(record []string, names map[string]bool) int {
	found := map[string]bool{}
	for _, cell := range record {
		if name := Fold(o.format.renamed(cell)); names[name] {
			found[name] = true
		}
	}
	return len(found)
}

// spans reports whether a record's filled cells reach as far as those of most records below it.
func (o opening) spans(i int) bool {
	reach := func(record []string) int {
		for len(record) > 0 && strings.TrimSpace(record[len(record)-1]) == "" {
			record = record[:len(record)-1]
		}
		return len(record)
	}
	longer, own := 0, reach(o.records[i])
	for _, record := range o.records[i+1:] {
		if reach(record) > own {
			longer++
		}
	}
	return own > 0 && 2*longer < max(len(o.records)-i-1, 1)
}

// isRegular reports whether rows follow a header, and all are as wide as it.
func (o opening) isRegular(header int) bool {
	rest := len(o.records) - header
	return rest > 1 && len(o.records[header]) > 1 && o.countOfWidth(header) == rest
}

// countOfWidth counts the records from one on that have as many cells as it has.
func (o opening) countOfWidth(i int) (n int) {
	for _, record := range o.records[i:] {
		if len(record) == len(o.records[i]) {
			n++
		}
	}
	return n
}

var valueStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*-?\d+([-/.:,;|\s]|$)`) })

func looksLikeValue(cell string) bool { return valueStart().MatchString(cell) }
