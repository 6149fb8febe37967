package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/internal/testenv"
)

// The files differ in their columns' names and types, and share 1 to 9 December 2010.
func TestBothRetailFilesLoadWithFlagsAlone(t *testing.T) {
	first := testenv.Shared(t, "data", "events", "online-retail-2009-2010", "online_retail.parquet")
	second := testenv.Shared(t, "data", "events", "online-retail-2010-2011", "online_retail.parquet")
	store := t.TempDir()
	var out, errs bytes.Buffer
	for _, args := range [][]string{
		{
			"ingest", store, "--table", "sales", "--rollup", "day", "--partition", "month", "--dimension", "Country",
			"--metric", "revenue=sum(Quantity * Price)", "--metric", "customers=theta(Customer ID)", first,
		},
		{"ingest", store, "--table", "sales", "--replace", "--rename", "UnitPrice=Price", "--rename", "CustomerID=Customer ID", second},
		{"sql", store, "--format", "csv", "SELECT SUM(events), ROUND(SUM(revenue) FILTER (WHERE TIME_IN_INTERVAL(__time, '2010-12/P1M'))) FROM sales"},
	} {
		out.Reset()
		if status := run(newConsole(t.Context(), nil, &out, &errs), args); status != 0 {
			t.Fatalf("%q: %s", args, &errs)
		}
	}
	if !strings.Contains(out.String(), "\n1044847,748957.0") {
		t.Errorf("got %s", &out)
	}
}

func TestProgressBarLeavesItsLineEmpty(t *testing.T) {
	var screen bytes.Buffer
	bar := &progressBar{terminal: &screen}
	bar.stage("Ingesting")(ingest.Progress{Records: 1500, Bytes: 25, Total: 100})
	bar.clear()
	const line = "Ingesting [######..................]  25%  1,500 records"
	if want := "\r" + line + "\r\r" + strings.Repeat(" ", len(line)) + "\r"; screen.String() != want {
		t.Errorf("got %q", &screen)
	}
	if newProgressBar(newConsole(t.Context(), nil, &screen, &screen)) != nil {
		t.Error("there is a bar without a terminal")
	}
}
