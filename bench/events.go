package main

import (
	"bufio"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

const (
	csvHeader = "time,uid,show,country,device,seconds\n"
	days      = 90
	dayMillis = 24 * 60 * 60 * 1000
)

var firstDay = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// generator makes the events, in order of time.
type generator struct {
	events int
	seed   uint64
	// skew multiplies the exponents that make some users, shows and countries more common than others.
	skew float64
}

// each calls emit with every event's time and its line of CSV.
func (g generator) each(emit func(at int64, line []byte) error) error {
	random := rand.New(rand.NewPCG(g.seed, 0))
	draw := func(exponent float64, n int) int64 { return int64(math.Pow(random.Float64(), exponent) * float64(n)) }
	var line []byte
	remaining := 1.0
	for left := g.events; left > 0; left-- {
		// This yields sorted uniform draws without holding them: the least of n is 1 - u^(1/n).
		remaining *= math.Pow(1-random.Float64(), 1/float64(left))
		at := firstDay.UnixMilli() + min(int64((1-remaining)*days*dayMillis), days*dayMillis-1)
		line = strconv.AppendInt(line[:0], at, 10)
		line = strconv.AppendInt(append(line, ",u"...), draw(3*g.skew, g.events/5), 10)
		line = strconv.AppendInt(append(line, ",s"...), draw(4*g.skew, 1000), 10)
		line = strconv.AppendInt(append(line, ",c"...), draw(3*g.skew, 50), 10)
		line = strconv.AppendInt(append(line, ",d"...), draw(1, 4), 10)
		line = strconv.AppendInt(append(line, ','), 1+draw(2, 3600), 10)
		if err := emit(at, append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

// writeCSV writes the events from one time up to another.
func (g generator) writeCSV(path string, from, to int64) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	_, err = io.WriteString(out, csvHeader)
	err = errors.Join(err, g.each(func(at int64, line []byte) (err error) {
		if from <= at && at < to {
			_, err = out.Write(line)
		}
		return err
	}))
	return errors.Join(err, out.Flush(), file.Sync(), file.Close())
}
