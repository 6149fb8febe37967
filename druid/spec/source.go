package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ogham/ogham/druid/internal/jsondoc"
	"github.com/ogham/ogham/ingest"
)

// inputSource is ioConfig.inputSource. One of another type is no fault until it is asked for, since
// the caller may have files to use in its place.
type inputSource struct {
	at              *jsondoc.Value
	kind            string
	data            string
	baseDir, filter string
	files           []string
}

// ParseSource reads a lone inputSource, as SQL's EXTERN has it, for Sources to open. An error is an *Error.
func (s *Spec) ParseSource(text []byte) error {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return err
	}
	if s.source = readSource(root); s.source.kind != "inline" && s.source.kind != "local" {
		root.Failf(`the type %.80q is not supported: use "inline" or "local"`, s.source.kind)
	}
	return root.Finish()
}

func readSource(at *jsondoc.Value) (s inputSource) {
	s.at = at
	for _, member := range s.at.Members() {
		if member.Name() == "type" {
			s.kind = member.Text()
		}
	}
	switch s.kind {
	case "inline":
		s.at.Accept("type")
		s.data = s.at.Get("data").Text()
	case "local":
		s.at.Accept("type")
		s.baseDir, s.filter, s.files = s.at.Get("baseDir").TextOr(""), s.at.Get("filter").TextOr("*"), s.at.Get("files").Texts()
		refuse(s.at.Get("systemFields"), unsupported)
	}
	return s
}

// Sources returns what the spec's inputSource names: its inline text, or its local files, with paths
// taken from the working directory. So it trusts the spec with the filesystem.
func (s *Spec) Sources() ([]ingest.Source, error) {
	source := s.source
	switch {
	case source.at == nil || !source.at.IsSet():
		return nil, errors.New("the spec has no inputSource: name the files to ingest")
	case source.kind == "inline":
		return []ingest.Source{{Name: "inline data", Reader: strings.NewReader(source.data)}}, nil
	case source.kind != "local":
		return nil, source.at.Locate(fmt.Errorf("the input source %.80q is not supported: fetch the files, and name them", source.kind))
	}
	paths, err := source.paths()
	if err != nil {
		return nil, source.at.Locate(err)
	}
	return ingest.Files(paths...), nil
}

// paths lists each file once. As in Druid, the filter is tried on the names of all files below baseDir.
func (s inputSource) paths() (paths []string, err error) {
	if s.baseDir != "" {
		// The separator makes the walk follow a baseDir that is a symbolic link.
		err = filepath.WalkDir(s.baseDir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			matches, err := filepath.Match(strings.ReplaceAll(s.filter, "[", "[[]"), entry.Name())
			if matches {
				paths = append(paths, path)
			}
			return err
		})
	}
	for _, path := range s.files {
		if path = filepath.Clean(path); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("no file in %q matches %q", s.baseDir, s.filter)
	}
	return paths, err
}
