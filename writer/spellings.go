package writer

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"github.com/ogham/ogham/column"
)

// ErrSchema is what errors.Is finds when rows cannot join those that a column already holds.
var ErrSchema = errors.New("schema conflict")

// CheckSpellings refuses a sketch column that would count one whole number as two ids.
func CheckSpellings(name string, spellings column.Spellings) error {
	if bits.OnesCount8(uint8(spellings)) <= 1 {
		return nil
	}
	var ways []string
	for i, way := range []string{"integers (42)", "floats (42.0)", `text ("42")`} {
		if spellings&(column.SpeltInteger<<i) != 0 {
			ways = append(ways, way)
		}
	}
	return fmt.Errorf("%w: column %q would hold whole-number ids as %s, which its typed hashing counts as different ids: "+
		"cast the ids to one type as they are ingested, or use a column with text hashing", ErrSchema, name, strings.Join(ways, " and as "))
}
