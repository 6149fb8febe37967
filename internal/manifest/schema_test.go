package manifest

import (
	"encoding/json"
	"testing"

	"github.com/ogham/ogham/query"
)

func TestAGranularityOfNoneDoesNotBecomeNull(t *testing.T) {
	for _, want := range []query.Granularity{{}, {Zone: "Asia/Kolkata"}} {
		text, err := json.Marshal(storeLiteral(want))
		var read literal
		if err == nil {
			err = json.Unmarshal(text, &read)
		}
		if err != nil || read.load() != want {
			t.Errorf("%v came back as %v: %v", want, read.load(), err)
		}
	}
}
