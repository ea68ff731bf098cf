package app

import (
	_ "embed"
	"encoding/json"
	"fmt"
)

//go:embed openapi.json
var baseOpenAPI []byte

// An openAPI is a document, parsed only as deep as merging needs.
type openAPI struct {
	OpenAPI    string             `json:"openapi"`
	Info       map[string]any     `json:"info"`
	Tags       []json.RawMessage  `json:"tags,omitempty"`
	Paths      entries            `json:"paths"`
	Components map[string]entries `json:"components"`
}

type entries map[string]json.RawMessage

// mergeOpenAPI describes the services that are on, and no others.
func mergeOpenAPI(services []instance) ([]byte, error) {
	var doc openAPI
	if err := json.Unmarshal(baseOpenAPI, &doc); err != nil {
		return nil, err
	}
	doc.Info["version"] = Build().Version
	for _, service := range services {
		if err := doc.add(service.OpenAPI()); err != nil {
			return nil, fmt.Errorf("the OpenAPI document of %s: %w", service.name, err)
		}
	}
	return json.Marshal(doc)
}

func (doc *openAPI) add(fragment []byte) error {
	var part openAPI
	if err := json.Unmarshal(fragment, &part); err != nil {
		return err
	}
	doc.Tags = append(doc.Tags, part.Tags...)
	for kind, components := range part.Components {
		if doc.Components[kind] == nil {
			doc.Components[kind] = make(entries)
		}
		if err := doc.Components[kind].add(components); err != nil {
			return fmt.Errorf("components.%s: %w", kind, err)
		}
	}
	return doc.Paths.add(part.Paths)
}

func (e entries) add(more entries) error {
	for name, value := range more {
		if _, taken := e[name]; taken {
			return fmt.Errorf("%s is already defined", name)
		}
		e[name] = value
	}
	return nil
}
