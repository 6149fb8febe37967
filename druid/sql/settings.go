package sql

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/druid/internal/lower"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/internal/spell"
)

// settings are the context keys that have an effect.
type settings struct {
	zoneName string // empty for UTC
	zone     *time.Location
	now      int64
	timeout  time.Duration

	outerLimit               *int
	finalizeOuter, rawArrays bool
	// unnests is what groupByEnableMultiValueUnnesting asks for, if it is set.
	unnests *bool

	keepSketches, allowRepeats, timeAnywhere bool
	segmentRows                              int
}

// contextKeys reads each key from the text of its value, since Druid takes "true" for true.
var contextKeys = map[string]func(s *settings, text string) error{
	"sqlTimeZone": func(s *settings, text string) (err error) {
		s.zoneName = zoneName(text)
		s.zone, err = calendar.LoadZone(text)
		return err
	},
	"sqlCurrentTimestamp": func(s *settings, text string) (err error) {
		s.now, err = calendar.ParseISO(text, nil)
		return err
	},
	"timeout":                          count(func(s *settings, n int) { s.timeout = time.Duration(n) * time.Millisecond }),
	"sqlOuterLimit":                    count(func(s *settings, n int) { s.outerLimit = &n }),
	"rowsPerSegment":                   count(func(s *settings, n int) { s.segmentRows = n }),
	"sqlFinalizeOuterSketches":         toggle(func(s *settings, on bool) { s.finalizeOuter = on }),
	"sqlStringifyArrays":               toggle(func(s *settings, on bool) { s.rawArrays = !on }),
	"groupByEnableMultiValueUnnesting": toggle(func(s *settings, on bool) { s.unnests = &on }),
	"finalizeAggregations":             toggle(func(s *settings, on bool) { s.keepSketches = !on }),
	"forceSegmentSortByTime":           toggle(func(s *settings, on bool) { s.timeAnywhere = !on }),
	"allowRepeats":                     toggle(func(s *settings, on bool) { s.allowRepeats = on }),
}

// taskKeys steer only how Druid's cluster runs an INSERT.
var taskKeys = strings.Fields(`
	maxNumTasks taskAssignment rowsInMemory maxRowsInMemory maxInputBytesPerWorker indexSpec durableShuffleStorage faultTolerance
	clusterStatisticsMergeMode sqlJoinAlgorithm arrayIngestMode waitUntilSegmentsLoad selectDestination rowsPerPage
	includeSegmentSource useConcurrentLocks taskLockType skipTypeVerification`)

func zoneName(name string) string {
	if name == "UTC" {
		return ""
	}
	return name
}

func toggle(set func(*settings, bool)) func(*settings, string) error {
	return func(s *settings, text string) error {
		on := strings.EqualFold(text, "true")
		if !on && !strings.EqualFold(text, "false") {
			return errors.New("it must be true or false")
		}
		set(s, on)
		return nil
	}
}

func count(set func(*settings, int)) func(*settings, string) error {
	return func(s *settings, text string) error {
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || n < 0 || n != math.Floor(n) {
			return errors.New("it must be a whole number, 0 or more")
		}
		set(s, int(min(n, math.MaxInt32)))
		return nil
	}
}

// set applies one key. A null leaves it as it is.
func (s *settings) set(key string, value any) *Error {
	read, ok := contextKeys[key]
	if !ok {
		known := slices.Concat(slices.Collect(maps.Keys(contextKeys)), lower.TuningKeys, taskKeys)
		if slices.Contains(known, key) {
			return nil
		}
		return &Error{Err: fmt.Errorf("unknown context key %.80q", key), Nearest: spell.Nearest(key, known)}
	}
	value, err := column.Normalize(value)
	switch kind := column.KindOf(value); {
	case err != nil || kind == column.Null:
	case kind == column.Mixed:
		err = errors.New("it must be a string, a number or a boolean")
	case kind == column.Time:
		err = read(s, value.(time.Time).Format(time.RFC3339Nano))
	default:
		err = read(s, string(column.AppendText(nil, value)))
	}
	if err != nil {
		return &Error{Err: fmt.Errorf("context key %s: %w", key, err)}
	}
	return nil
}
