package console

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

//go:embed page
var embedded embed.FS

// Files are those that are served under /console/. The ones in kit know nothing of the
// console, so other pages may use them.
var Files, _ = fs.Sub(embedded, "page") // the name is valid

// contentTypes stands in for the system's table, which on Windows can call a script plain text.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// servePage serves the shell and its files, which hold no data.
func servePage(w http.ResponseWriter, r *http.Request, cfg Config) {
	name := strings.TrimPrefix(r.URL.Path, "/console/")
	if name == "/" || name == "" {
		name = "index.html"
	}
	body, err := fs.ReadFile(Files, name)
	if err != nil {
		access.NotFound("the console has no such file; it opens at /").Write(w)
		return
	}
	h := w.Header()
	h.Set("Content-Type", contentTypes[path.Ext(name)])
	h.Set("Content-Security-Policy", policy(cfg))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Referrer-Policy", "strict-origin") // tile servers ask for one
	h.Set("Cache-Control", "no-cache")
	_, _ = w.Write(body) // a client that has gone cannot be told
}

// policy ends with trusted types, under which no script can turn a string into markup.
func policy(cfg Config) string {
	return "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		strings.TrimSpace("img-src 'self' "+cfg.Tiles.origin()) +
		"; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
}
