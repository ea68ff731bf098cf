package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// Limits on the unzipped size of a workbook's parts. archive/zip fails a part
// that outgrows its declared size, so they can be checked before unzipping.
const (
	maxSheetBytes   = 1 << 30   // streamed
	maxStringsBytes = 256 << 20 // held in memory
	maxIndexBytes   = 32 << 20  // styles and lists of parts, held in memory

	// Real sheets shrink about tenfold, and zip bombs a thousandfold.
	maxZipRatio = 400
)

// An archive is the parts of a workbook, by their names in lower case.
type archive map[string]*zip.File

func openArchive(content *io.SectionReader) (archive, error) {
	z, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is unpacked to disk
		return nil, damaged(err)
	}
	a := make(archive, len(z.File))
	for _, file := range z.File {
		a[partKey(file.Name)] = file
	}
	return a, nil
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// open unzips a part. The reader holds nothing that needs closing.
func (a archive) open(name string, limit uint64) (io.Reader, error) {
	file := a[partKey(name)]
	if file == nil {
		return nil, damaged(fmt.Errorf("%s is missing", quote(name)))
	}
	size := file.UncompressedSize64
	if size > limit || size > maxRowBytes && size/maxZipRatio > file.CompressedSize64 {
		return nil, &Error{
			Problem: fmt.Sprintf("the workbook is too large: %s unzips to %d MiB", quote(name), size>>20),
			Mend:    "save the table as CSV",
		}
	}
	r, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	return r, nil
}

// unmarshal reads a small part whole.
func (a archive) unmarshal(name string, into any) error {
	r, err := a.open(name, maxIndexBytes)
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(r).Decode(into); err != nil {
		return damaged(err)
	}
	return nil
}

// A link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Kind   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// links returns the links from a part, or from the archive itself for "", with
// kinds such as "worksheet" and targets that are part names.
func (a archive) links(from string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	dir, name := path.Split(from)
	err := a.unmarshal(dir+"_rels/"+name+".rels", &list)
	for i := range list.Links {
		l := &list.Links[i]
		l.Kind = path.Base(l.Kind)
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(dir, l.Target)
		}
	}
	return list.Links, err
}

// target returns where the first link of a kind leads, or "".
func target(links []link, kind string) string {
	for _, l := range links {
		if l.Kind == kind {
			return l.Target
		}
	}
	return ""
}

func damaged(cause error) *Error {
	return &Error{Problem: fmt.Sprintf("the workbook is damaged (%v)", cause), Mend: "open it in a spreadsheet and save it again"}
}
