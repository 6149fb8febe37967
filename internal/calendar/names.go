package calendar

import (
	"fmt"
	"strings"

	"github.com/ogham/ogham/query"
)

var granularityNames = map[string]query.Granularity{
	"second": query.Second, "minute": query.Minute, "hour": query.Hour, "day": query.Day, "week": query.Week,
	"month": query.Month, "quarter": query.Quarter, "year": query.Year, "all": query.All,
}

// ParseGranularity reads a name, such as day, or an ISO 8601 period.
func ParseGranularity(text string) (query.Granularity, error) {
	if g, named := granularityNames[strings.ToLower(text)]; named {
		return g, nil
	}
	if _, err := ParsePeriod(text); err != nil {
		return query.Granularity{}, fmt.Errorf("%.80q is not second, minute, hour, day, week, month, quarter, year, all or a period such as PT15M", text)
	}
	return query.Granularity{Period: text}, nil
}
