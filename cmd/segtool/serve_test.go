package main

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestServe(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	file := func(name string, text []byte) string {
		check(os.WriteFile(filepath.Join(dir, name), text, 0o600))
		return filepath.Join(dir, name)
	}
	store := filepath.Join(dir, "store")
	insert := func(table string) {
		statement := "INSERT INTO " + table + " SELECT TIMESTAMP '2024-03-01' AS __time, 'a' AS x PARTITIONED BY DAY"
		if status := run(newConsole(t.Context(), nil, io.Discard, t.Output()), []string{"sql", store, statement}); status != 0 {
			t.Fatal(status)
		}
	}
	insert("early")

	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(err)
	const token = "0123456789abcdef"
	args := []string{
		"serve", store, "--listen", "127.0.0.1:0", "--token-file", file("token", []byte("\ufeff"+token+"\r\n")),
		"--tls-cert", file("cert", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
		"--tls-key", file("key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, out := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer out.Close()
		status <- run(newConsole(ctx, nil, out, os.Stderr), args)
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	check(err)

	insert("late")
	for given, want := range map[string]string{token: `["early","late"]`, "wrong": "UNAUTHORIZED"} {
		r, err := http.NewRequest(http.MethodGet, strings.Fields(line)[2]+"/druid/v2/datasources", nil)
		check(err)
		r.Header.Set("Authorization", "Bearer "+given)
		response, err := lender.Client().Do(r)
		check(err)
		body, err := io.ReadAll(response.Body)
		if response.Body.Close(); err != nil || response.TLS == nil || !strings.Contains(string(body), want) {
			t.Errorf("with the token %s: got %s (%v)", given, body, err)
		}
	}
	if stop(); <-status != 0 {
		t.Error("the server did not stop cleanly")
	}
}
