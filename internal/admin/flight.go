package admin

import (
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/access"
)

const flightPath = "/debug/flight"

var errFlightOff = access.NotFound(`the flight recorder is off; add "flight: {}" to the config, and restart`)

// A listing is a recording, and the path under which its files are served.
type listing struct {
	flight.Recording
	Path string `json:"path"`
}

func listingOf(r flight.Recording) listing { return listing{r, flightPath + "/" + r.ID + "/"} }

func (s *Server) routeFlight(mux *http.ServeMux) {
	route := func(pattern string, serve func(http.ResponseWriter, *http.Request) *access.Problem, methods ...string) {
		mux.Handle(flightPath+pattern, only(func(w http.ResponseWriter, r *http.Request) {
			problem := errFlightOff
			if s.Flight != nil {
				problem = serve(w, r)
			}
			if problem != nil {
				problem.Write(w)
			}
		}, methods...))
	}
	route("", s.serveRecordings, http.MethodGet, http.MethodHead, http.MethodPost)
	route("/{$}", s.serveRecordings, http.MethodGet, http.MethodHead, http.MethodPost)
	route("/{id}", s.serveRecordingFile, http.MethodGet, http.MethodHead)
	route("/{id}/{file...}", s.serveRecordingFile, http.MethodGet, http.MethodHead)
}

func (s *Server) serveRecordings(w http.ResponseWriter, r *http.Request) *access.Problem {
	if r.Method == http.MethodPost {
		return s.saveRecording(w, r)
	}
	recordings, err := flight.List(s.Flight.Dir())
	if err != nil {
		return internalProblem(err)
	}
	listings := make([]listing, len(recordings))
	for i, recording := range recordings {
		listings[i] = listingOf(recording)
	}
	sendJSON(w, http.StatusOK, map[string][]listing{"recordings": listings})
	return nil
}

func (s *Server) saveRecording(w http.ResponseWriter, r *http.Request) *access.Problem {
	recording, err := s.Flight.Save(r.Context(), r.URL.Query().Get("note"))
	if soon, ok := errors.AsType[*flight.TooSoonError](err); ok {
		return &access.Problem{Status: http.StatusTooManyRequests, Detail: err.Error(), RetryAfter: soon.Wait}
	}
	if err != nil {
		return internalProblem(err)
	}
	saved := listingOf(recording)
	w.Header().Set("Location", saved.Path)
	sendJSON(w, http.StatusCreated, saved)
	return nil
}

// serveRecordingFile serves only what a recording lists, so no path comes from the client.
func (s *Server) serveRecordingFile(w http.ResponseWriter, r *http.Request) *access.Problem {
	recording, problem := s.findRecording(r.PathValue("id"))
	if problem != nil {
		return problem
	}
	name := r.PathValue("file")
	if name == "" {
		sendJSON(w, http.StatusOK, listingOf(recording))
		return nil
	}
	if _, listed := recording.Files[name]; !listed && name != flight.ManifestFile {
		return access.NotFound("the recording has no such file; %s lists them", listingOf(recording).Path)
	}
	file, err := os.OpenInRoot(s.Flight.Dir(), filepath.Join(recording.ID, name))
	if err != nil {
		return access.NotFound("the file has gone: %v", err)
	}
	defer file.Close()
	if path.Ext(name) == ".json" {
		w.Header().Set("Content-Type", "application/json")
	} else {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": recording.ID + "-" + name}))
	}
	http.ServeContent(w, r, name, recording.Time, file)
	return nil
}

func (s *Server) findRecording(id string) (flight.Recording, *access.Problem) {
	recordings, err := flight.List(s.Flight.Dir())
	if err != nil {
		return flight.Recording{}, internalProblem(err)
	}
	for _, recording := range recordings {
		if id == recording.ID || id == "latest" {
			return recording, nil
		}
	}
	return flight.Recording{}, access.NotFound("there is no such recording; %s lists them", flightPath)
}

// internalProblem gives the cause, since only operators come here.
func internalProblem(err error) *access.Problem {
	return &access.Problem{Status: http.StatusInternalServerError, Detail: err.Error()}
}

func sendJSON(w http.ResponseWriter, status int, v any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(v) // a client that has gone cannot be told
}
