package capture

import (
	"archive/zip"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A saved capture is a zip file of its manifest and its parts, which are as the
// program served them. Fields and kinds may be added within a version.
const (
	format       = "evenkeel-capture"
	version      = 1
	manifestName = "capture.json"

	maxManifestBytes = 1 << 20
	maxParts         = 100
)

// Save writes the capture as one file, for [Open].
func (c *Capture) Save(w io.Writer) error {
	saved := *c
	saved.Format, saved.Version, saved.Parts = format, version, nil
	for _, p := range c.Parts {
		saved.Parts = append(saved.Parts, Part{p.Kind, partName(p.Kind, len(saved.Of(p.Kind))), p.At})
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	manifest, err := archive.Create(manifestName)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(manifest)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(saved); err != nil {
		return err
	}
	for i, p := range c.Parts {
		if err := c.copyPart(archive, saved.Parts[i].Name, p); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (c *Capture) copyPart(archive *zip.Writer, name string, p Part) error {
	from, err := c.Open(p)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := archive.Create(name)
	if err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

func openArchive(path string) (*Capture, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("the saved capture is damaged or cut short: %w", err)
	}
	c, err := readArchive(&archive.Reader)
	if err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	c.release = archive.Close
	return c, nil
}

func readArchive(archive *zip.Reader) (*Capture, error) {
	c := &Capture{open: func(name string) (io.ReadCloser, error) { return archive.Open(name) }}
	manifest, err := archive.Open(manifestName)
	if err != nil {
		return nil, fmt.Errorf("it is a zip file with no %s; unzip it, and name the profiles in it", manifestName)
	}
	defer manifest.Close()
	// A later version's fields may not fit, so its number is looked at first.
	err = json.NewDecoder(io.LimitReader(manifest, maxManifestBytes)).Decode(c)
	switch {
	case c.Format == format && c.Version > version:
		return nil, fmt.Errorf("the capture is of version %d, and this program reads version %d; upgrade to read it", c.Version, version)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", manifestName, err)
	case c.Format != format || c.Version != version:
		return nil, fmt.Errorf("%s does not have the format %q, version %d", manifestName, format, version)
	case len(c.Parts) > maxParts:
		return nil, fmt.Errorf("the capture has %d parts, and the limit is %d", len(c.Parts), maxParts)
	}
	c.Parts = slices.DeleteFunc(c.Parts, func(p Part) bool { return p.Kind.Title() == "" })
	return c, nil
}
