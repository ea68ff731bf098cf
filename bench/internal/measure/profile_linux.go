package measure

import (
	"io"
	"net/http"
	"os"
)

// profileDir is the flag -profiles.
var profileDir string

// keepProfiles saves a server's CPU profile for each second, until it stops.
func (s *Server) keepProfiles() {
	for s.keepProfile() {
	}
}

func (s *Server) keepProfile() bool {
	reply, err := http.Get(s.Admin + "/debug/pprof/profile?seconds=1")
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	profile, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		return false
	}
	file, err := os.CreateTemp(profileDir, "*.pprof")
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = file.Write(profile)
	return err == nil
}
