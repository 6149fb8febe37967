package native

import (
	"math"
	"time"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/druid/internal/lower"
)

// settings are the context keys that change a result.
type settings struct {
	timeout time.Duration
	// finalize is what the context asks for. Unless it says, a result is finalised and a source is not.
	finalize                  *jsondoc.Value
	skipEmptyBuckets          bool
	grandTotal                bool
	sortByDimsFirst           bool
	resultAsArray, longStamps bool
}

func readSettings(context *jsondoc.Value) settings {
	context.Accept(lower.TuningKeys...)
	for key, supported := range map[string]bool{"bySegment": false, "groupByEnableMultiValueUnnesting": true} {
		if v := context.Get(key); v.BoolOr(supported) != supported {
			v.Failf("is supported only as %t", supported)
		}
	}
	refuse(context.Get("timestampResultField"))
	s := settings{
		finalize:         context.Get("finalize"),
		skipEmptyBuckets: context.Get("skipEmptyBuckets").BoolOr(false),
		grandTotal:       context.Get("grandTotal").BoolOr(false),
		sortByDimsFirst:  context.Get("sortByDimsFirst").BoolOr(false),
		resultAsArray:    context.Get("resultAsArray").BoolOr(false),
		longStamps:       context.Get("serializeDateTimeAsLong").BoolOr(false),
	}
	s.finalize.BoolOr(true)
	if timeout := context.Get("timeout"); timeout.IsSet() {
		s.timeout = time.Duration(min(count(timeout, 0), math.MaxInt32)) * time.Millisecond
	}
	return s
}

// refuse fails if one of Druid's properties that is not supported is set.
func refuse(v *jsondoc.Value) {
	if v.IsSet() {
		v.Failf("is not supported")
	}
}

// count reads a required whole number that has a least value and no greatest.
func count(v *jsondoc.Value, least int) int {
	n := v.Int()
	if n < int64(least) {
		v.Failf("must be at least %d, not %d", least, n)
		return least
	}
	return int(min(n, math.MaxInt))
}
