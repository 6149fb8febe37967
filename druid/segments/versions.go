package segments

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// storagePath matches the layout of deep storage: datasource/start_end/version/partition. On HDFS
// its times have no dashes or colons.
var storagePath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*)/(\d{4}[-\dT:.]+Z)_(\d{4}[-\dT:.]+Z)/(\d{4}-[^/]+)/\d`)
})

// checkVersions refuses segments of which Druid would hide one behind the other. Deep storage keeps
// replaced segments until they are killed, and only their paths tell.
func checkVersions(paths []string) error {
	type stored struct {
		path, source, version string
		start, end            string // which sort as their times do
	}
	var seen []stored
	compact := strings.NewReplacer("-", "", ":", "")
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		match := storagePath().FindStringSubmatch(filepath.ToSlash(absolute))
		if match == nil {
			continue
		}
		next := stored{path, match[1], match[4], compact.Replace(match[2]), compact.Replace(match[3])}
		for _, older := range seen {
			if newer := next; older.source == newer.source && older.version != newer.version && older.start < newer.end && newer.start < older.end {
				if older.version > newer.version {
					older, newer = newer, older
				}
				return fmt.Errorf("%s is an older version of time that %s covers, and both would count its rows twice: "+
					"give only the segments that Druid uses", older.path, newer.path)
			}
		}
		seen = append(seen, next)
	}
	return nil
}
