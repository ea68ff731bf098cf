package phones

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

// A server is a running copy of this service, as a command or another replica calls it.
type server struct {
	url   string
	token config.Secret
}

var serverClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: time.Minute}}

// call posts request as JSON or, if it is nil, gets. The caller closes the reply.
func (s server) call(ctx context.Context, path string, request any) (io.ReadCloser, error) {
	method, body := http.MethodGet, new(bytes.Buffer)
	if request != nil {
		method = http.MethodPost
		if err := json.NewEncoder(body).Encode(request); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(s.url, "/")+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+s.token.Reveal())
	resp, err := serverClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode == http.StatusOK {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	var problem struct{ Detail string }
	_ = json.NewDecoder(io.LimitReader(resp.Body, 4<<10)).Decode(&problem) // the status will do
	return nil, fmt.Errorf("%s answered %d: %s", req.URL.Redacted(), resp.StatusCode, cmp.Or(problem.Detail, http.StatusText(resp.StatusCode)))
}
