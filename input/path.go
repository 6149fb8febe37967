package input

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Path leads from a record of JSON or Parquet to a value inside it. It starts with a key.
type Path []Step

// Step is an object's key or, when IsIndex, a position in an array, from 0.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

var pathStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.([^.\[\]*()?@|'"\s]+)|\.?\['([^'\\]*)'\]|\.?\["([^"\\]*)"\]|\[(\d{1,9})\])`)
})

func keyPath(keys []string) (path Path) {
	for _, key := range keys {
		path = append(path, Step{Key: key})
	}
	return path
}

func joinKeys(keys []string) string { return strings.Join(keys, ".") }

// ParsePath reads the part of JSONPath that names one value: $.a.b[0] or $['a b'].
func ParsePath(text string) (Path, error) {
	rest, rooted := strings.CutPrefix(text, "$")
	if !rooted && !strings.HasPrefix(text, ".") {
		rest = "." + text
	}
	var path Path
	for rest != "" {
		match := pathStep().FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf("path %.200q is not supported from %.40q on: write keys and positions only, as in $.a.b[0]", text, rest)
		}
		index, err := strconv.Atoi(match[4])
		path = append(path, Step{Key: match[1] + match[2] + match[3], Index: index, IsIndex: err == nil})
		rest = rest[len(match[0]):]
	}
	if len(path) == 0 || path[0].IsIndex {
		return nil, fmt.Errorf("path %.200q must start with a key, as in $.a", text)
	}
	return path, nil
}
