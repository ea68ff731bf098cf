package admin

import (
	"net/http"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

var (
	errForeignHost = &access.Problem{
		Status: http.StatusForbidden,
		Detail: "call the admin listener as localhost or 127.0.0.1, or send an admin token",
	}
	errForeignPage = &access.Problem{
		Status: http.StatusForbidden,
		Detail: "another site's page may not call the admin listener",
	}
)

func protect(next http.Handler, refuse func(*http.Request) *access.Problem) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if problem := refuse(r); problem != nil {
			problem.Write(w)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// refuse admits an admin token from anywhere. On loopback it also admits any
// program of this machine, but not a browser acting for another site.
func (s *Server) refuse(r *http.Request) *access.Problem {
	_, problem := s.Guard.Admit([]byte(r.Header.Get("Authorization")), access.AdminScope)
	switch {
	case problem == nil || s.Exposed:
		return problem
	case !config.Address(r.Host).IsLoopback(): // a site can point its own name at 127.0.0.1
		return errForeignHost
	case isCrossOrigin(r):
		return errForeignPage
	}
	return nil
}

// refusePage lets anyone have the page that asks for a token. On loopback it lets a link
// from another site open the console, in a window which that site cannot read.
func (s *Server) refusePage(r *http.Request) *access.Problem {
	if s.Exposed {
		return nil
	}
	problem := s.refuse(r)
	if problem == errForeignPage && r.Header.Get("Sec-Fetch-Dest") == "document" && r.Header.Get("Origin") == "" {
		return nil
	}
	return problem
}

// isCrossOrigin, unlike [http.CrossOriginProtection], makes no exception for
// GET: an image's URL is enough to start a profile.
func isCrossOrigin(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	return site != "" && site != "same-origin" && site != "none" ||
		origin != "" && origin != "http://"+r.Host
}
