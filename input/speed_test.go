package input

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

var eventFields = []string{"time", "uid", "show", "country", "device", "seconds"}

var eventLayouts = []struct{ name, header, row string }{
	{"csv", "time,uid,show,country,device,seconds\n", "%d,u%d,s%d,c%d,d%d,%d\n"},
	{"quoted-csv", "time,uid,show,country,device,seconds\n", `"%d","u%d","s%d","c%d","d%d","%d"` + "\r\n"},
	{"json", "", `{"time":%d,"uid":"u%d","show":"s%d","country":"c%d","device":"d%d","seconds":%d}` + "\n"},
}

func events(header, row string, n int) []byte {
	random := rand.New(rand.NewPCG(5, 6))
	skewed := func(limit int) int { return random.IntN(1 + random.IntN(1+random.IntN(limit))) }
	text := []byte(header)
	for i := range int64(n) {
		text = fmt.Appendf(text, row, 1767225600000+777*i, skewed(2e6), skewed(1000), skewed(50), skewed(4), skewed(3600))
	}
	return text
}

func countEvents(t testing.TB, text []byte, want int) {
	summary, err := Read(t.Context(), File{"events", bytes.NewReader(text)}, Format{}, Options{Fields: eventFields, Workers: 2}, func(rows *Rows) error {
		if len(rows.Bad) > 0 {
			return rows.Bad[0]
		}
		return nil
	})
	if err != nil || summary.Records != int64(want) {
		t.Fatalf("%d records, error %v", summary.Records, err)
	}
}

func TestRowsCostNoAllocations(t *testing.T) {
	const rows = 30_000
	for _, layout := range eventLayouts {
		few := events(layout.header, layout.row, rows)
		many := append(bytes.Clone(few), bytes.Repeat(few[len(layout.header):], 3)...)
		base := testing.AllocsPerRun(1, func() { countEvents(t, few, rows) })
		if extra := testing.AllocsPerRun(1, func() { countEvents(t, many, 4*rows) }) - base; extra > 3*rows/100 {
			t.Errorf("%s: %d more rows took %v more allocations", layout.name, 3*rows, extra)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	const rows = 1_000_000
	for _, layout := range eventLayouts {
		b.Run(layout.name, func(b *testing.B) {
			text := events(layout.header, layout.row, rows)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				countEvents(b, text, rows)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
		})
	}
}
