package spec

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham/query"
)

func TestNotationReadsWhatAnExpressionWrites(t *testing.T) {
	for _, e := range []query.Expr{
		query.Col("a \"b\" (c)=\n"),
		query.Count().Where(query.Eq("where", "it's, (x)=")),
		query.Theta("uid").Size(64).FromSketches().Hashing("typed").Where(query.Not(query.IsNull("x"))),
		query.Call("f", query.Lit(nil), query.Lit(true), query.Lit(-1), query.Lit(1e10), query.Lit(float32(0.1)), query.Lit(math.Inf(-1)), query.Lit("")),
		query.Call("f", query.Lit(time.UnixMilli(1)), query.Lit([]byte{1, 2}), query.Lit([]any{1, "a", nil}), query.Call("pi")),
		query.Call("f", query.Lit(query.Day.In("+05:45").From(1)), query.Lit(query.Granularity{})),
	} {
		n := notation{rest: e.String()}
		if got := n.expression(0); n.err != nil || n.rest != "" || !reflect.DeepEqual(got, e) {
			t.Errorf("%s came back as %s, %v", e, got, n.err)
		}
	}
	for _, text := range []string{"", "uid", "f(1 2)", "f(", "'a", "[1", "x'z'", "<P1D", "f(a=)", strings.Repeat("f(", 1e5)} {
		n := notation{rest: text}
		if n.expression(0); n.err == nil {
			t.Errorf("%.20q was read", text)
		}
	}
}
