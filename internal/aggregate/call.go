package aggregate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ogham/ogham/column"
)

// Call is one use of an aggregator.
type Call struct {
	// Args are the arguments, named for messages. At ingestion their kind is Mixed, as it is not known
	// until rows come. A column that does not exist has kind Null.
	Args    []column.Field
	Options map[string]any
	// Hashing is the table's rule for ids: HashText or HashTyped.
	Hashing column.Hashing
	// Ingesting makes a value that does not convert an error rather than a null.
	Ingesting bool
}

// Expect checks the number of arguments, and that each option is one of those named.
// A negative most is no limit.
func (c Call) Expect(least, most int, options ...string) error {
	if len(c.Args) < least || most >= 0 && len(c.Args) > most {
		return fmt.Errorf("cannot take %d arguments", len(c.Args))
	}
	for _, option := range slices.Sorted(maps.Keys(c.Options)) {
		if !slices.Contains(options, option) {
			return fmt.Errorf("has no option %q", option)
		}
	}
	return nil
}

// Option returns an option's value, or fallback when it is not set.
func Option[T bool | int64 | string](c Call, name string, fallback T) (T, error) {
	value, set := c.Options[name]
	if !set {
		return fallback, nil
	}
	typed, ok := value.(T)
	if !ok {
		return fallback, fmt.Errorf("option %q is %v, but must be of type %T", name, value, fallback)
	}
	return typed, nil
}
