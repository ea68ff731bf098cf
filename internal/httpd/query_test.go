package httpd

import (
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"
)

func readQuery(uri string) url.Values {
	var ctx fasthttp.RequestCtx
	ctx.Request.Header.SetRequestURI(uri)
	var pairs [][2][]byte
	for name, value := range new(Query).All(&ctx) {
		pairs = append(pairs, [2][]byte{name, value})
	}
	values := url.Values{}
	for _, pair := range pairs { // each is still whole after the last
		values.Add(string(pair[0]), string(pair[1]))
	}
	return values
}

func TestQueryTakesWhatNetURLRefuses(t *testing.T) {
	got, want := readQuery("/a?b=5%&c=%zz%4&d=1;2#e=3"), url.Values{"b": {"5%"}, "c": {"%zz%4"}, "d": {"1;2"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzQueryAsNetURL(f *testing.F) {
	for _, seed := range []string{"", "a=1&b&&=c&a==2", "bbox=1%2C2&at=12:00+03%3a00&%61=%2B", "a=?"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		got := readQuery("/path?" + query)
		want, err := url.ParseQuery(query)
		if err == nil && !strings.ContainsAny(query, "#\r\n") && !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
