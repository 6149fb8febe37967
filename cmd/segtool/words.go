package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// label returns a user's name for something, quoted if it would not show as one word.
func label(name string) string {
	if quoted := strconv.Quote(name); name == "" || quoted[1:len(quoted)-1] != name || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

// digits writes a count with commas between its thousands.
func digits[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// counted writes a count and a noun whose plural ends in s.
func counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return digits(n) + " " + noun
}

func byteSize(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGTPE"
	for ; size >= 999.95; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// intervalText writes an interval in a form that the flags take, without the parts that are zero.
func intervalText(i query.Interval) string {
	if i.IsEmpty() {
		return "none"
	}
	return strings.NewReplacer("T00:00:00.000Z", "", ":00.000Z", "Z", ".000Z", "Z").
		Replace(calendar.FormatISO(i.Start, nil) + "/" + calendar.FormatISO(i.End, nil))
}
