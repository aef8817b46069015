package cli

import (
	"fmt"
	"strings"

	"docket/internal/desk"
)

func (a *app) printLead(file *desk.File) {
	lead := file.Lead
	if lead == nil {
		return
	}
	var f facts
	f.add("look at", strings.TrimSpace(fmt.Sprintf("%s:%d %s", lead.Path, lead.Line, lead.Function)))
	f.add("fix", lead.Fix)
	f.add("changed by", lead.Commit)
	f.add("class", lead.Class)
	f.add("advisories", strings.Join(lead.Advisories, ", "))
	a.startSection("Lead")
	a.printFacts(f)
}
