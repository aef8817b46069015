package intake

import (
	"slices"
	"strings"
	"sync"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/scope"
	"docket/internal/vuln"
)

// turnAway says why the actor filters refuse an author, or "" if they do not.
func (in *Intake) turnAway(author github.User, association github.Association) string {
	s := in.Settings
	switch {
	case isBot(author) && !slices.ContainsFunc(s.AllowBotLogins, author.Is):
		return author.Login + " is a bot, and is not in intake.allow_bot_logins"
	case slices.ContainsFunc(s.IgnoreLogins, author.Is):
		return author.Login + " is in intake.ignore_logins"
	case slices.ContainsFunc(s.WatchLogins, author.Is) || association == "" || slices.Contains(s.WatchAssociations, string(association)):
		return ""
	}
	return author.Login + " is " + string(association) + ", which is not in intake.watch_associations"
}

func describeAssociation(association string) string {
	if association == "" || association == string(github.NoAssociation) {
		return ""
	}
	return " (" + strings.ToLower(strings.ReplaceAll(association, "_", " ")) + ")"
}

// vulnerabilityWords errs on the side of a person reading the issue. It leaves
// out what ordinary bug reports say too, such as "crash" and "memory leak".
var vulnerabilityWords = sync.OnceValue(func() scope.Keywords {
	return scope.NewKeywords(strings.Split(
		"vulnerability,vulnerabilities,vulnerable,vuln,exploit,exploits,exploitable,exploited,attacker,attackers,cve,ghsa,cwe,cvss,"+
			"zero day,0day,responsible disclosure,bug bounty,security issue,security bug,security flaw,security hole,security risk,"+
			"security problem,security report,security concern,security advisory,"+
			"rce,code execution,arbitrary code,arbitrary command,arbitrary commands,arbitrary file,arbitrary files,sandbox escape,"+
			"sql injection,sqli,command injection,code injection,shell injection,template injection,header injection,crlf injection,"+
			"argument injection,ldap injection,html injection,xss,cross site scripting,request forgery,ssrf,xxe,idor,redos,"+
			"csrf attack,csrf bypass,timing attack,replay attack,open redirect,request smuggling,cache poisoning,"+
			"prototype pollution,insecure deserialization,unsafe deserialization,path traversal,directory traversal,zip slip,etc/passwd,"+
			"auth bypass,authentication bypass,authorization bypass,bypass authentication,bypass authorization,bypass the login,"+
			"privilege escalation,escalate privileges,account takeover,session fixation,session hijacking,unauthorized access,"+
			"without authentication,information disclosure,denial of service,backdoor,malware,"+
			"buffer overflow,heap overflow,use after free,double free,out of bounds read,out of bounds write,memory corruption,"+
			"credential leak,leaked credentials,leaks credentials,token leak,leaked token,leaked secret,hardcoded password", ","))
})

// flagVulnerability escalates a case the first time that it reads like the
// report of a vulnerability.
func flagVulnerability(c *cases.Case) []cases.Event {
	if c.Issue.Vulnerability {
		return nil
	}
	reason, found := findVulnerability(c)
	if !found {
		return nil
	}
	reason.Rule, reason.Text = "vulnerability", "escalated: it may report a vulnerability in public"
	c.Issue.Vulnerability, c.Likelihood, c.Reasons = true, 1, append([]cases.Reason{reason}, c.Reasons...)
	if c.State != cases.Open {
		return []cases.Event{c.Reopen(cases.Docket, reason.Text)}
	}
	return []cases.Event{cases.Logged(cases.EventChanged, reason.Text)}
}

func findVulnerability(c *cases.Case) (cases.Reason, bool) {
	if title := strings.ToLower(c.Title); strings.HasPrefix(title, "[security]") || strings.HasPrefix(title, "security:") {
		return cases.Reason{Quote: c.Title}, true
	}
	if github.Labels(c.Issue.Labels).Has("security") {
		return cases.Reason{Quote: "label: security"}, true
	}
	texts := []string{c.Title, withoutBoilerplate(c.Body)}
	for _, r := range c.Issue.Thread {
		if !r.Automated {
			texts = append(texts, r.Text)
		}
	}
	for _, text := range texts {
		record := &vuln.Record{Description: text}
		if reason, ok := vulnerabilityWords().Match(record); ok {
			return reason, true
		}
	}
	return cases.Reason{}, false
}

// withoutBoilerplate drops what an issue template says about vulnerabilities to
// everyone: its hidden comments, and boxes such as "this is not a security issue".
func withoutBoilerplate(body string) string {
	var visible, kept strings.Builder
	for body != "" {
		before, rest, _ := strings.Cut(body, "<!--")
		visible.WriteString(before)
		var closed bool
		if _, body, closed = strings.Cut(rest, "-->"); !closed {
			visible.WriteString(rest)
		}
	}
	for line := range strings.Lines(visible.String()) {
		box := strings.HasPrefix(line, "- [x]") || strings.HasPrefix(line, "- [X]") || strings.HasPrefix(line, "- [ ]")
		if !box || !strings.Contains(strings.ToLower(line), " not ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
