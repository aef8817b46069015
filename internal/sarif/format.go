// Package sarif reads what scanners write in SARIF 2.1.0, and writes SARIF that
// GitHub's code scanning accepts.
//
// Real scanners break the schema, so [Read] never requires validity. It resolves
// each result's rule, level, message and path, and keeps every result.
package sarif

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// This file declares the parts of the format that are read or written.

type log struct {
	Version string `json:"version"`
	Schema  string `json:"$schema"`
	Runs    []run  `json:"runs"`
}

type run struct {
	Tool struct {
		Driver     component   `json:"driver"`
		Extensions []component `json:"extensions,omitempty"`
	} `json:"tool"`
	Automation struct {
		ID string `json:"id,omitempty"`
	} `json:"automationDetails,omitzero"`
	Invocations []invocation                `json:"invocations,omitempty"`
	Bases       map[string]artifactLocation `json:"originalUriBaseIds,omitempty"`
	Artifacts   []struct {
		Location artifactLocation `json:"location"`
	} `json:"artifacts,omitempty"`
	Provenance []struct {
		Revision string           `json:"revisionId"`
		MappedTo artifactLocation `json:"mappedTo"`
	} `json:"versionControlProvenance,omitempty"`
	// Results is nil if the scanner gave none, which differs from an empty list.
	Results []result `json:"results"`
}

type component struct {
	Name     string             `json:"name"`
	GUID     string             `json:"guid,omitempty"`
	Rules    []rule             `json:"rules,omitempty"`
	Messages map[string]message `json:"globalMessageStrings,omitempty"`
}

type rule struct {
	ID            string             `json:"id"`
	Name          string             `json:"name,omitempty"`
	Short         message            `json:"shortDescription,omitzero"`
	Full          message            `json:"fullDescription,omitzero"`
	Help          message            `json:"help,omitzero"`
	Messages      map[string]message `json:"messageStrings,omitempty"`
	Default       configuration      `json:"defaultConfiguration,omitzero"`
	Properties    properties         `json:"properties,omitzero"`
	Relationships []struct {
		Target reference `json:"target"`
	} `json:"relationships,omitempty"`
}

type configuration struct {
	Level Level `json:"level,omitempty"`
}

type properties struct {
	Tags     []string       `json:"tags,omitempty"`
	Severity jsontext.Value `json:"security-severity,omitzero"`
	CWE      jsontext.Value `json:"cwe,omitzero"`
}

// A reference points at a rule or a taxon. An index of 0 is not an absent one.
type reference struct {
	ID        string `json:"id"`
	Index     *int   `json:"index"`
	Component struct {
		Name  string `json:"name"`
		GUID  string `json:"guid"`
		Index *int   `json:"index"`
	} `json:"toolComponent"`
}

type invocation struct {
	Successful *bool            `json:"executionSuccessful"`
	Directory  artifactLocation `json:"workingDirectory,omitzero"`
	Overrides  []struct {
		Descriptor    reference     `json:"descriptor"`
		Configuration configuration `json:"configuration"`
	} `json:"ruleConfigurationOverrides,omitempty"`
	ExecutionNotices     []notification `json:"toolExecutionNotifications,omitempty"`
	ConfigurationNotices []notification `json:"toolConfigurationNotifications,omitempty"`
}

type notification struct {
	Level   Level   `json:"level"`
	Message message `json:"message"`
}

type result struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    *int              `json:"ruleIndex"`
	Rule         reference         `json:"rule,omitzero"`
	Kind         string            `json:"kind,omitempty"`
	Level        Level             `json:"level"`
	Message      message           `json:"message"`
	Locations    []location        `json:"locations"`
	Baseline     string            `json:"baselineState,omitempty"`
	Suppressions []suppression     `json:"suppressions,omitempty"`
	Fingerprints map[string]scalar `json:"fingerprints,omitempty"`
	Partial      map[string]scalar `json:"partialFingerprints,omitempty"`
	Taxa         []reference       `json:"taxa,omitempty"`
	Properties   properties        `json:"properties,omitzero"`
	Provenance   struct {
		Invocation int `json:"invocationIndex"`
	} `json:"provenance,omitzero"`
}

type suppression struct {
	Kind          string `json:"kind"`
	Status        string `json:"status,omitempty"`
	Justification string `json:"justification,omitempty"`
}

type message struct {
	Text      string   `json:"text"`
	Markdown  string   `json:"markdown,omitempty"`
	ID        string   `json:"id,omitempty"`
	Arguments []scalar `json:"arguments,omitempty"`
}

type location struct {
	Physical struct {
		Artifact artifactLocation `json:"artifactLocation"`
		Region   struct {
			Line    position `json:"startLine"`
			Column  position `json:"startColumn,omitzero"`
			Snippet message  `json:"snippet,omitzero"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Logical []struct {
		Name      string `json:"name"`
		Qualified string `json:"fullyQualifiedName"`
	} `json:"logicalLocations,omitempty"`
}

type artifactLocation struct {
	URI   string `json:"uri"`
	Base  string `json:"uriBaseId,omitempty"`
	Index *int   `json:"index,omitzero"`
}

// A scalar is a string, for which scanners also write numbers and objects.
type scalar string

// UnmarshalJSONFrom takes any value as its text.
func (s *scalar) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '"' {
		token, err := d.ReadToken()
		*s = scalar(token.String())
		return err
	}
	value, err := d.ReadValue()
	*s = scalar(value)
	return err
}

// A position is a line or a column, which scanners also write as "12" or 12.0.
type position int

// UnmarshalJSONFrom takes anything but a positive number as 0.
func (p *position) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var text scalar
	err := text.UnmarshalJSONFrom(d)
	if n, invalid := strconv.ParseUint(strings.TrimSuffix(string(text), ".0"), 10, 31); invalid == nil {
		*p = position(n)
	}
	return err
}

// A Level is how loudly a scanner reports a result.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
	None    Level = "none"
)

// at returns the item of a list that an optional index points at, or nil.
func at[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}
