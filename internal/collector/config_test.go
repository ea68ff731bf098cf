package collector

import (
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
)

func TestFaultySettings(t *testing.T) {
	const broker = `brokers: ["127.0.0.1:1"]`
	for settings, want := range map[string]string{
		"ip: truncat":                         `"truncate"`,
		"max_body: 5MB":                       "at most 4MB",
		`write_keys: [""]`:                    "a key is from 1",
		"spool: {max_size: 0B}":               "at least 16KiB",
		"snowplow: {cookie_name: a b}":        "cookie_name is a word",
		"snowplow: {paths: [track]}":          "expected a path",
		"snowplow: {paths: [/i]}":             "served already",
		"snowplow: {paths: [/a, /a]}":         "served already",
		"snowplow: {paths: [/v1/delivery/x]}": "under /v1/",

		"{spool: {retention: 1d}, sinks: [{files: {dir: a}}]}": "would delete events that a sink lacks",
		"sinks: [{name: a}]":                                     "either a section kafka or",
		"sinks: [{name: ../a, files: {dir: a}}]":                 "small letters",
		"sinks: [{files: {dir: a}}, {files: {dir: b}}]":          `two are called "files"`,
		"sinks: [{files: {dir: a}, sources: [events]}]":          "none takes the source snowplow",
		"sinks: [{files: {dir: a}}, {name: b, files: {dir: a}}]": "would mix its files",
		"sinks: [{files: {dir: " + os.Args[0] + "}}]":            "is a file",
		"sinks: [{files: {dir: a, format: parqet}}]":             `"parquet"`,
		"sinks: [{files: {dir: a}, schema: /none.fbs}]":          "open /none.fbs",

		"sinks: [{kafka: {topic: a}}]":                                           "brokers is missing",
		"sinks: [{kafka: {" + broker + ", topics: {events: a}}}]":                "snowplow has no topic",
		"sinks: [{kafka: {" + broker + ", topic: a b}}]":                         "a topic's name",
		"sinks: [{kafka: {" + broker + ", topic: a, key: userId}}]":              "data.userId",
		"sinks: [{kafka: {" + broker + ", topic: a, format: thrift}}]":           "needs another topic",
		"sinks: [{kafka: {" + broker + ", topic: a, format: flatbuffers}}]":      "needs the sink to have a schema",
		"sinks: [{kafka: {" + broker + ", topic: a, sasl: {mechanism: plain}}}]": "a username and a password",
		"sinks: [{kafka: {" + broker + ", topic: a, tls: {ca_file: none}}}]":     "tls.ca_file",
	} {
		f := &fixture{Service: New("", slog.Default())}
		if err := f.configure(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

func TestSomeChangesNeedARestart(t *testing.T) {
	f := start(t, "{}")
	for _, settings := range []string{"max_body: 1KB", "spool: {max_size: 1GiB}", "snowplow: {paths: [/t]}", "sinks: [{files: {dir: a}}]"} {
		if err := f.configure(settings); err == nil || !strings.Contains(err.Error(), "needs a restart") {
			t.Errorf("%s: got %v", settings, err)
		}
	}
	must(t, f.configure("{spool: {max_size: 10GiB}, ip: drop}"))
}

func TestOpenAPIHasEveryRouteAndNoOther(t *testing.T) {
	f := start(t, "{}")
	var document struct{ Paths map[string]map[string]any }
	must(t, json.Unmarshal(f.OpenAPI(), &document))
	described := 0
	for _, methods := range document.Paths {
		described += len(methods)
	}
	for _, route := range f.Routes() {
		if described--; document.Paths[route.Path][strings.ToLower(route.Method)] == nil {
			t.Errorf("%s %s is not described", route.Method, route.Path)
		}
	}
	if described != 0 {
		t.Errorf("%d operations are no route's", described)
	}
}
