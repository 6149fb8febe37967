package input

import (
	"fmt"
	"strings"
	"testing"
)

// Each file is read knowing its fields, as a spec does, and described knowing none, as inference does.
func TestHeaderAndDelimiterAreFound(t *testing.T) {
	for name, text := range map[string]string{
		"clean":             "a,b,c\n1,x,\n2,y,z\n",
		"semicolons":        "a;b;c\n1;x;\n2;y;z\n",
		"quoted semicolons": "\"a\";\"b\";\"c\"\n\"1\";\"x\";\"\"\n\"2\";\"y\";\"z\"\n",
		"quoted tabs":       "\"a\"\t\"b\"\t\"c\"\n\"1\"\t\"x\"\t\"\"\n\"2\"\t\"y\"\t\"z\"\n",
		"spaces after":      "a, b, c\n1, \"x\", \n2, y, z\n",
		"bars":              "a|b|c\n1|x|\n2|y|z\n",
		"title":             "Sales, by day\n\na,b,c\n1,x,u\n2,y,z\n",
		"title of one name": "A\na,b,c\n1,x,\n2,y,z\n",
		"padded title":      "Sales,,\nExported,2024-03-01,\n,,\na,b,c\n1,x,u\n2,y,z\n",
		"title with quotes": "The \"best\" days\na;b;c\n1;x;\n2;y;z\n",
		"Excel's hint":      "sep=;\na;b;c\n1;x;\n2;y;z\n",
		"decimal commas":    "a;b;c\n1;x;1,5\n2;y;2,5\n",
		"bars in values":    "a,b,c\n1,x,p|q|r|s\n2,y,p|q|r|s\n",
		"short rows":        "a,b,c\n1,x\n2,y\n",
		"spaced names":      " a , b ,c\n1,x,\n2,y,z\n",
	} {
		got := readAll(named("f", text), Format{}, Options{Fields: []string{"a", "b"}})
		if fmt.Sprint(got.rows, got.bad, got.err) != "[[1 x] [2 y]] [] <nil>" {
			t.Errorf("%s: read %v %v %v", name, got.rows, got.bad, got.err)
		}
		layout, err := Describe(t.Context(), named("f", text), Format{}, nil)
		if names := fmt.Sprint(fieldNames(layout.Fields)); names != "[a b c]" || err != nil {
			t.Errorf("%s: described as %s, %v", name, names, err)
		}
	}
}

func TestAnEventIsNeverTakenForTheHeader(t *testing.T) {
	layout, err := Describe(t.Context(), named("f", "a,b,\n2024-03-01,x,p\n2024-03-02,y,q\n"), Format{}, nil)
	if layout.HeaderLine != 1 || err != nil {
		t.Errorf("header on line %d, %v", layout.HeaderLine, err)
	}
}

func TestARowWithoutTheUsualSpacesIsBad(t *testing.T) {
	got := readAll(named("f", "a, b\n"+strings.Repeat("1, x\n", recordsToSearch)+"2,y\n"), Format{}, Options{Fields: []string{"a"}})
	if len(got.rows) != recordsToSearch || len(got.bad) != 1 {
		t.Errorf("%d rows, and the bad ones %q", len(got.rows), got.bad)
	}
}

func TestRenamesAndNulls(t *testing.T) {
	format := Format{Renames: map[string]string{"a": "b", "b": "a", "absent": "c"}, Nulls: []string{"N/A"}}
	for _, text := range []string{"A,b,c\nx,y,N/A\n", `{"a":"x","b":"y","c":"N/A"}`} {
		got := readAll(named("f", text), format, Options{Fields: []string{"a", "b", "c"}})
		if fmt.Sprint(got.rows, got.err) != "[[y x <nil>]] <nil>" {
			t.Errorf("%s: %v %v", text, got.rows, got.err)
		}
	}
}

func TestAWideRowThatHoldsTheNamesIsNotTheHeader(t *testing.T) {
	for _, row := range []string{",C,C,A", "x,a,b,c"} {
		got := readAll(named("f", "a,b,c\n"+row), Format{}, Options{Fields: []string{"a", "b", "c"}})
		if len(got.rows) != 0 || len(got.bad) != 1 || got.err != nil {
			t.Errorf("%s: read %v, with the bad rows %q and %v", row, got.rows, got.bad, got.err)
		}
	}
}
