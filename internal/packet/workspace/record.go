package workspace

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A record is a finding as it is written, in JSON or in frontmatter.
type record struct {
	ID                text       `json:"id" yaml:"id"`
	Lineage           text       `json:"lineage_id" yaml:"lineage_id"`
	Signature         text       `json:"signature" yaml:"signature"`
	Locations         many[text] `json:"code_paths" yaml:"code_paths"`
	CWE               many[text] `json:"cwe" yaml:"cwe"`
	DuplicateOf       text       `json:"duplicate_of" yaml:"duplicate_of"`
	PossibleDuplicate text       `json:"possible_duplicate_of" yaml:"possible_duplicate_of"`
	Constituents      many[text] `json:"constituent_findings" yaml:"constituent_findings"`

	Title       text `json:"title" yaml:"title"`
	Summary     text `json:"executive_summary" yaml:"executive_summary"`
	Description text `json:"description" yaml:"description"`
	Impact      text `json:"impact" yaml:"impact"`
	Mitigation  text `json:"mitigation" yaml:"mitigation"`
	Reasoning   text `json:"reasoning" yaml:"reasoning"`
	Critique    text `json:"critic_reasoning" yaml:"critic_reasoning"`
	Outrage     text `json:"outrage_commentary" yaml:"outrage_commentary"`

	Status      text `json:"status" yaml:"status"`
	Viability   text `json:"production_viability" yaml:"production_viability"`
	Severity    text `json:"severity" yaml:"severity"`
	Priority    text `json:"priority" yaml:"priority"`
	RiskScore   text `json:"mantis_risk_score" yaml:"mantis_risk_score"`
	Exposure    text `json:"inferred_exposure" yaml:"inferred_exposure"`
	Position    text `json:"attacker_position" yaml:"attacker_position"`
	Privileges  text `json:"privileges_required" yaml:"privileges_required"`
	Interaction text `json:"user_interaction" yaml:"user_interaction"`

	ReproStatus text `json:"repro_status" yaml:"repro_status"`
	ReproFile   text `json:"repro_file_path" yaml:"repro_file_path"`
	Command     text `json:"run_command" yaml:"run_command"`
	Output      text `json:"repro_output" yaml:"repro_output"`
	PatchStatus text `json:"patch_status" yaml:"patch_status"`
	Diff        text `json:"patch_diff" yaml:"patch_diff"`
	Reattack    text `json:"reattack_status" yaml:"reattack_status"`

	Snapshot      text        `json:"discovery_commit" yaml:"discovery_commit"`
	ReproSnapshot text        `json:"repro_snapshot_id" yaml:"repro_snapshot_id"`
	PatchBase     text        `json:"patch_base_snapshot" yaml:"patch_base_snapshot"`
	History       many[event] `json:"history" yaml:"history"`

	// Other spellings.
	FilePath     text       `json:"filepath" yaml:"filepath"`
	LineNumbers  many[text] `json:"line_numbers" yaml:"line_numbers"`
	Remediation  text       `json:"remediation" yaml:"remediation"`
	Percent      text       `json:"score" yaml:"score"`
	PlainScore   text       `json:"risk_score" yaml:"risk_score"`
	ReproCommand text       `json:"repro_run_command" yaml:"repro_run_command"`
}

// An event is an entry of a finding's history.
type event struct {
	Stage      text `json:"stage" yaml:"stage"`
	Details    text `json:"details" yaml:"details"`
	Note       text `json:"note" yaml:"note"`
	PassNumber text `json:"pass_number" yaml:"pass_number"`
	Pass       text `json:"pass" yaml:"pass"`
}

// UnmarshalJSONFrom takes an entry that is no object as its details.
func (e *event) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return e.Details.UnmarshalJSONFrom(d)
	}
	type plain event
	return json.UnmarshalDecode(d, (*plain)(e))
}

func decodeJSON(data []byte, into *record) error { return unmarshal(data, into) }
