package reader_test

import (
	"slices"
	"testing"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

func TestBuildersNameWhatTheCatalogDefines(t *testing.T) {
	store := open(t, fill(t, viewsSchema(), 500), ogham.Options{})
	q := views.Where(query.Between("serial", 10, 19)).Select(query.Count(),
		query.Call("round", query.Estimate(query.CardinalityByRow("serial", "country"))), query.TTest(query.Tuple("tuple"), query.Tuple("tuple")))
	if got, want := ask(t, store, q), []string{"10 10 [1]\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
