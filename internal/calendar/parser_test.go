package calendar

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/query"
)

func TestParse(t *testing.T) {
	// An empty result is a refusal. Text without an offset is in São Paulo.
	for format, cases := range map[string]map[string]string{
		"iso": {
			"2024-03-01T12:30:45.123456789Z": "2024-03-01T12:30:45.123Z",
			"2024-03-01 12:30:45,5 +0530":    "2024-03-01T12:30:45.5+05:30",
			"2024-03-01 12:30:45 UTC":        "2024-03-01T12:30:45Z",
			` "2024-03-01T12:30Z" `:          "2024-03-01T12:30:00Z",
			"2024-03-01T12.5-08":             "2024-03-01T12:30:00-08:00",
			"2024-3-1":                       "2024-03-01T00:00:00-03:00",
			"2024":                           "2024-01-01T00:00:00-03:00",
			"2024-060":                       "2024-02-29T00:00:00-03:00",
			"2020-W53-7":                     "2021-01-03T00:00:00-03:00",
			"2017-10-15":                     "2017-10-15T01:00:00-02:00",
			"2018-02-17T23:30":               "2018-02-17T23:30:00-02:00",
			"2017-10-15T00:30":               "",
			"2021-W53":                       "",
			"2023-02-29":                     "",
			"2024-03-01T24:00:00Z":           "",
			"2016-12-31T23:59:60Z":           "",
			"2024-03-01T12:30:45.Z":          "",
			"2024-03-01T12:30:45Zx":          "",
			"20240301":                       "",
			"03-04-24":                       "",
			"":                               "",
		},
		"auto":   {"2024": "1970-01-01T00:00:02.024Z", "-1": "1969-12-31T23:59:59.999Z", "2024-03": "2024-03-01T00:00:00-03:00", "-": "", "1.5": ""},
		"posix":  {"1709296245.001": "2024-03-01T12:30:45.001Z", "-1.5": "1969-12-31T23:59:58.5Z", "9223372036854775807": "", "NaN": ""},
		"millis": {"1709296245001": "2024-03-01T12:30:45.001Z", "9223372036854775807": ""},
		"micro":  {"-1": "1969-12-31T23:59:59.999Z"},
		"nano":   {"1709296245001999999": "2024-03-01T12:30:45.001Z"},

		"yyyyMMddHHmmss":          {"20240301123045": "2024-03-01T12:30:45-03:00", "20241301123045": ""},
		"dd/MMM/yyyy:HH:mm:ss Z":  {"01/mar/2024:12:30:45 -0700": "2024-03-01T12:30:45-07:00"},
		"M/d/yy h:mm a z":         {"3/1/49 12:05 AM PST": "2049-03-01T00:05:00-08:00", "3/1/50 12:05 pm UTC": "1950-03-01T12:05:00Z", "3/1/50 13:05 PM UTC": ""},
		"EEE, d MMMM yyyy ZZZ":    {"Fri, 1 March 2024 Asia/Tokyo": "2024-03-01T00:00:00+09:00", "Sat, 1 March 2024 Asia/Tokyo": ""},
		"xxxx-'W'ww":              {"2025-W01": "2024-12-30T00:00:00-03:00"},
		"MM-dd kk 'o''clock' ZZ":  {"02-29 24 o'clock Z": "2000-02-29T00:00:00Z"},
		"yyyy-MM-dd HH:mm:ss.SSS": {"2024-03-01 12:30:45.5": "2024-03-01T12:30:45.5-03:00", "2024-03-01 12:30:45": ""},
	} {
		parser := must(NewParser(format, must(LoadZone("America/Sao_Paulo"))))
		for text, want := range cases {
			if got, ok := parser.Parse(text); ok != (want != "") || ok && got != at(t, want) {
				t.Errorf("%q as %s: got %s, %v, want %q", text, format, FormatISO(got, nil), ok, want)
			}
		}
	}
}

func TestFormatsEqualTheStandardLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const isoLayout = "2006-01-02T15:04:05.000Z07:00"
	layouts := map[string]string{
		"yyyy-MM-dd'T'HH:mm:ss.SSSZZ":        "2006-01-02T15:04:05.000-07:00",
		"EEEE d MMMM yyyy hh:mm:ss.SSS a Z":  "Monday 2 January 2006 03:04:05.000 PM -0700",
		"EEE MMM yyyy DDD HH:m:s.SSSSSS  ZZ": "Mon Jan 2006 002 15:4:5.000000  -07:00",
	}
	for name := range awkwardDays {
		zone := must(LoadZone(name))
		for range 200 {
			ms := 10*meanYear + random.Int64N(8000*meanYear)>>random.IntN(10)
			instant := time.UnixMilli(ms).In(zone)
			text := FormatISO(ms, zone)
			fast, _ := parseISO(text, nil)
			if plain, _ := anyISO(text, nil); text != instant.Format(isoLayout) || fast != ms || plain != ms {
				t.Fatalf("%s is written %s, and read as %d and %d", instant, text, fast, plain)
			}
			for joda, layout := range layouts {
				pattern := must(CompilePattern(joda))
				text := string(pattern.Append(nil, ms, zone))
				if back, ok := pattern.parse(text, nil); text != instant.Format(layout) || !ok || back != ms {
					t.Fatalf("%s as %s is %s, and is read as %s, %v", instant, joda, text, FormatISO(back, zone), ok)
				}
			}
		}
	}
}

func TestPatternLetters(t *testing.T) {
	ms, zone := at(t, "2021-01-03T00:04:05.678-08:00"), must(LoadZone("America/Los_Angeles"))
	got := string(must(CompilePattern("G C Y yy xxxx ww e K k h S z ZZZ ''")).Append(nil, ms, zone))
	if want := "AD 20 2021 21 2020 53 7 0 24 12 6 PST America/Los_Angeles '"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for pattern, want := range map[string]string{"yyyy-MM-ddTHH": "unsupported letter 'T'", "zzzz": "long name", "": "from 1 to"} {
		_, err := CompilePattern(pattern)
		checkError(t, pattern, err, want)
	}
}

func TestParseInterval(t *testing.T) {
	paris := must(LoadZone("Europe/Paris"))
	march := query.Interval{Start: at(t, "2024-03-01T00:00:00+01:00"), End: at(t, "2024-04-01T00:00:00+02:00")}
	for text, want := range map[string]query.Interval{
		"2024-03/2024-04": march, "2024-03-01/P1M": march, "P1M/2024-03-31T22:00Z": march,
		"-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.904Z": query.AllTime,
	} {
		if got, err := ParseInterval(text, paris); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"2024": "start/end", "2025/2024": "ends before it starts", "P1D/P1D": "not an ISO 8601 timestamp", "2024/P": "not an ISO 8601 period",
		"2024-03-31T02:30/P1D": "the clocks of Europe/Paris skip",
	} {
		_, err := ParseInterval(text, paris)
		checkError(t, text, err, want)
	}
}

func TestColumn(t *testing.T) {
	parser := must(NewParser("posix", nil))
	got := must(parser.Column(new(column.Buffer), must(column.Of(2, 2.0, "2", []any{2}, time.UnixMilli(2000), nil, " ")), true))
	for row := range got.Len {
		if got.IsNull(row) != (row > 4) || row <= 4 && got.Longs[row] != 2000 {
			t.Errorf("row %d is %v", row, got.Value(row))
		}
	}
	for want, value := range map[string]any{`row 2: "soon" is not a number of seconds`: "soon", "row 2: a list": []any{1, 2}, "row 2: true is not": true} {
		values := must(column.Of(1, value))
		_, err := parser.Column(new(column.Buffer), values, true)
		checkError(t, value, err, want)
		if lenient := must(parser.Column(new(column.Buffer), values, false)); lenient.IsNull(0) || !lenient.IsNull(1) {
			t.Errorf("%v is not null when lenient", value)
		}
	}
}
