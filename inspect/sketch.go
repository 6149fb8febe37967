package inspect

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/catalog"
	"github.com/ogham/ogham/internal/family"
	"github.com/ogham/ogham/sketchcol/hll"
	"github.com/ogham/ogham/sketchcol/hyperunique"
	"github.com/ogham/ogham/sketchcol/quantiles"
	"github.com/ogham/ogham/sketchcol/theta"
	"github.com/ogham/ogham/sketchcol/tuple"
)

// Sketch describes one serialised sketch. What its family lacks is zero.
type Sketch struct {
	Family string `json:"family"`
	Bytes  int    `json:"bytes"`
	// Mode is empty, exact or estimating, or else an HLL or hyperUnique sketch's own.
	Mode string `json:"mode"`
	// Estimate counts distinct ids or, for quantiles, values.
	Estimate float64 `json:"estimate"`
	// Bounds are those at 1, 2 and 3 standard deviations.
	Bounds []Bounds `json:"bounds,omitzero"`

	Retained int     `json:"retained,omitzero"`
	Theta    float64 `json:"theta,omitzero"`
	// Width is the number of values that each key of a tuple carries. Values sums them up, unless no key is retained.
	Width  int          `json:"width,omitzero"`
	Values []TupleValue `json:"values,omitzero"`

	LgK    int    `json:"lgK,omitzero"`
	Format string `json:"format,omitzero"`

	K         int        `json:"k,omitzero"`
	RankError float64    `json:"rankError,omitzero"`
	Quantiles []Quantile `json:"quantiles,omitzero"`
}

// Bounds is a range that holds the true count.
type Bounds struct {
	Deviations int     `json:"deviations"`
	Lower      float64 `json:"lower"`
	Upper      float64 `json:"upper"`
}

// TupleValue sums up one of the values that a tuple's keys carry. Sum is over all keys, retained or not.
type TupleValue struct {
	Sum      Real `json:"sum"`
	Mean     Real `json:"mean"`
	Variance Real `json:"variance"`
}

// Quantile is the value at a fraction, with the range that the rank error leaves it. Those at 0 and 1 are exact.
type Quantile struct {
	Fraction float64 `json:"fraction"`
	Value    Real    `json:"value"`
	Lower    Real    `json:"lower"`
	Upper    Real    `json:"upper"`
}

// Real is a number that may be NaN or infinite, which JSON then has as a string.
type Real float64

// MarshalJSON implements json.Marshaler.
func (r Real) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(r), 'g', -1, 64)
	if math.IsNaN(float64(r)) || math.IsInf(float64(r), 0) {
		text = strconv.Quote(strings.NewReplacer("+", "", "Inf", "Infinity").Replace(text))
	}
	return []byte(text), nil
}

// ReadSketch describes a sketch of any family, from its bytes or from their base64. That may be
// wrapped over lines, and quoted as JSON or Druid's SQL quotes it.
func ReadSketch(data []byte) (*Sketch, error) {
	// No sketch starts with a byte-order mark or a character of base64.
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		if decoded, err := family.FromBase64(strings.Trim(strings.Join(strings.Fields(string(text)), ""), `\"`)); err == nil {
			data = decoded
		}
	}
	value, err := recognise(data)
	if err != nil {
		return nil, err
	}
	s := &Sketch{Family: value.Family(), Bytes: len(data), Mode: modeOf(value), Estimate: value.Estimate()}
	s.addParticulars(value)
	return s, s.addBounds(value)
}

// The third byte of a DataSketches image is the number of its family.
var (
	familiesByNumber = map[byte]string{1: "theta", 2: "theta", 3: "theta", 7: "hll", 8: "quantiles", 9: "tuple"}
	foreignFamilies  = map[byte]string{4: "Theta union", 5: "Theta intersection", 10: "frequent items", 15: "KLL", 16: "CPC", 17: "REQ", 20: "t-digest"}
)

// recognise tries hyperUnique first. It has no magic number, but its header must count its buckets.
func recognise(data []byte) (ogham.Sketch, error) {
	if len(data) < 3 {
		return nil, fmt.Errorf("no sketch is %d bytes long", len(data))
	}
	if s, err := hyperunique.Decode(data); err == nil {
		return s, nil
	}
	f, known := catalog.Family(familiesByNumber[data[2]])
	if name := foreignFamilies[data[2]]; name != "" {
		return nil, fmt.Errorf("these bytes look like a DataSketches %s sketch: %w", name, errors.ErrUnsupported)
	} else if !known {
		return nil, errors.New("these bytes are not a whole Theta, tuple, HLL, quantiles or hyperUnique sketch")
	}
	v, err := f.Decode(data)
	if err != nil {
		return nil, err
	}
	return f.Value(v, 0)
}

func modeOf(value ogham.Sketch) string {
	empty := value.Estimate() == 0
	if s, ok := value.(interface{ IsEmpty() bool }); ok {
		empty = s.IsEmpty() // a sample that kept nothing is not
	}
	if empty {
		return "empty"
	}
	switch s := value.(type) {
	case interface{ Mode() string }:
		return s.Mode()
	case interface{ IsExact() bool }:
		if s.IsExact() {
			return "exact"
		}
	}
	return "estimating"
}

func (s *Sketch) addParticulars(value ogham.Sketch) {
	switch value := value.(type) {
	case theta.Sketch:
		s.Retained, s.Theta = value.Retained(), value.Theta()
	case tuple.Sketch:
		s.Retained, s.Theta, s.Width = value.Retained(), value.Theta(), value.Width()
		sums, means, variances := value.Sums(), value.Means(), value.Variances()
		for i := 0; i < s.Width && s.Retained > 0; i++ {
			s.Values = append(s.Values, TupleValue{Real(sums[i]), Real(means[i]), Real(variances[i])})
		}
	case hll.Sketch:
		s.LgK, s.Format = value.LgK(), string(value.Format())
	case quantiles.Sketch:
		s.addQuantiles(value)
	}
}

func (s *Sketch) addQuantiles(value quantiles.Sketch) {
	if s.K = value.K(); value.N() == 0 {
		return
	}
	if !value.IsExact() {
		s.RankError = value.RankError()
	}
	at := func(fraction float64) Real {
		if fraction <= 0 {
			return Real(value.Min())
		} else if fraction >= 1 {
			return Real(value.Max())
		}
		return Real(value.Quantile(fraction))
	}
	for _, fraction := range []float64{0, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1} {
		margin := s.RankError
		if fraction == 0 || fraction == 1 {
			margin = 0
		}
		s.Quantiles = append(s.Quantiles, Quantile{fraction, at(fraction), at(fraction - margin), at(fraction + margin)})
	}
}

// hyperUniqueError is HyperLogLog's standard error at 2,048 buckets. Druid gives these sketches no bounds.
const hyperUniqueError = 0.023

func (s *Sketch) addBounds(value ogham.Sketch) (err error) {
	for deviations := 1; deviations <= 3 && err == nil; deviations++ {
		b := Bounds{Deviations: deviations}
		switch value := value.(type) {
		case hyperunique.Sketch:
			margin := hyperUniqueError * float64(deviations)
			b.Lower, b.Upper = s.Estimate/(1+margin), s.Estimate/(1-margin)
		case interface {
			Bounds(int) (float64, float64, error)
		}:
			b.Lower, b.Upper, err = value.Bounds(deviations)
		default:
			return nil
		}
		s.Bounds = append(s.Bounds, b)
	}
	return err
}
