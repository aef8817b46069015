package mention

import (
	"regexp"
	"strings"
	"sync"
)

// patterns are the expressions that read a report. They all run in linear time.
type patterns struct {
	// Layout.
	color, fence, heading, label, listItem, codeLine, numbering, definition, labelRow, labelHeading, grepLine *regexp.Regexp
	// What a heading or a lead-in says of the text below it.
	remedy, section, proposal, reproduction, paraphrase, shortening, accusation, inspection, program *regexp.Regexp
	// Prose.
	reference, link, sentenceEnd, hedge, nearHedge, boast, denial, usage, handover *regexp.Regexp
	// Words that lay the flaw in a function, or in a call.
	blame, danger, arguments, outsider *regexp.Regexp
	// Signs that code is someone else's.
	otherProject, possessive, binding, elsewhere *regexp.Regexp
	// The words between two references that tie them together.
	nameToFile, fileToName, toLine, lineToFile, calls, calledIn *regexp.Regexp
	// Revisions.
	version, versionRange, commit, branchHead *regexp.Regexp
	// What a complete report has.
	steps, impact *regexp.Regexp
	frames        []*regexp.Regexp
	goFrame       *regexp.Regexp
}

const (
	extensions = `c|h|cc|cpp|cxx|hpp|hh|go|rs|py|pyx|js|jsx|mjs|cjs|ts|tsx|java|kt|scala|php|rb|sol|cs|swift|pl|pm|lua|sh|m4|cmake|md|yml|yaml|toml`
	remedies   = `fix(?:es|ing)?|fixed (?:code|version|by|with|as)|patch(?:e[sd])?|remedia\w+|mitigat\w+|recommend\w*|suggest\w*|propos\w+|solutions?|work-?arounds?|(?:safe|secure) (?:code|version|alternative|implementation)`
	// pathRun is a run of what a path is made of. A reference that turns out to be
	// no path takes the rest of its run along, or each word in it would start the
	// search for a path again, in quadratic time.
	pathRun = `[\w./\\@+~-]*`
	// framePath may start with a drive.
	framePath = `(?P<path>(?:[A-Za-z]:)?[^\s:()]+\.\w+)`
)

var expressions = sync.OnceValue(func() *patterns {
	re := regexp.MustCompile
	return &patterns{
		color:        re(`\x1b\[[0-9;]*[mK]`),
		fence:        re("^[ \t]*(?:(?:[-*]|\\d+\\.) +)?(`{3,}|~{3,})[ \t]*([^`\\s]*)[^`]*$"),
		heading:      re(`^(?:#{1,6} +\S.*|#{2,6}\w.*|\*\*[^*` + "`" + `]{2,60}\*\*:?|[A-Z][A-Za-z ()/-]{2,40}:)\s*$`),
		label:        re(`(?i)^[\s*>-]*(?:\w+ )?(?:file|function|method|lines?|location|component)(?: \w+|\(s\))?[\s*]*:`),
		labelRow:     re(`(?im)^\|[ *]*((?:\w+ )?(?:file|function|method|lines?|location))[ *:]*\|([^|\n]*)\| *$`),
		labelHeading: re(`(?im)^#{1,6} +((?:\w+ )?(?:file|function|method|lines?|location)):? *\n\s*(` + "`?" + `[\w./:()-]+` + "`?" + `) *$`),
		grepLine:     re(`^\s*(` + pathRun + `\.(?:` + extensions + `)):(\d{1,7}):\s*([^:]*;)\s*$`),
		listItem:     re(`^\s*(?:[-*+|]|\d+[.)])\s`),
		codeLine:     re(`^\s*(?:#include\s*[<"]|#define |#!/|diff --git |@@ -\d|\+\+\+ \S|\$ \S|[{}]\s*$|def \w+\(.*:$|import [\w.]+$|from [\w.]+ import )|(?:[)\]+]|= *\S+|^\s*(?:\S+ ){0,2}\S+);\s*(?:/[/*].*)?$|\)\s*\{\s*$`),
		numbering:    re(`^\s*(?:[-=]*>\s*)?L?\d+(?:\s*[:|]|\s)`),
		definition:   re(`(?m)(?:^\s*#\s*define\s+|[$]\{?|\b(?:def|class|func|fn|function|struct|void|int|char|long|size_t|static|bool|let|var|const|export)[\s*]+)(\w+)|(\w+)(?:\s*:?=[^=]|\([^()\n]*\)\s*\{)|^\s*(?:\w+[ *]+)+(\w+)\s*[(;\[]`),

		remedy:       re(`(?i)\b(?:` + remedies + `)\b`),
		section:      re(`(?i)\b(?:impact|references?|steps|summary|description|details|affected|vulnerable|concept|poc)\b`),
		proposal:     re(`(?i)\b(?:` + remedies + `|replace\w*|instead|should|correct(?:ed)?|safer|instrument\w*|add(?:ed|ing)?|modif\w+|change[d]?|rewrit\w+)\b|\bafter\W*$`),
		reproduction: re(`(?i)\b(?:poc|proof.of.concept|repro\w*|exploit|harness|test ?(?:case|program|code|script)|script|attached|save|compile|create|demo\w*|example|output|run|my|our (?:code|app|client|server|program|service)|application|client code)\b`),
		paraphrase:   re(`(?i)pseudo|roughly|conceptual|paraphras|essentially|effectively|equivalent|something like|illustrat|sketch|summari[sz]ed|decompil|expands|in effect|boils down|amounts to`),
		shortening:   re(`(?i)simplif|abridg|condensed`),
		inspection:   re(`(?i)\b(?:inspect|examine|review|locate|look at|navigate to|go to|open)\b`),
		accusation:   re(`(?i)\b(?:vulnerable|affected|problematic|offending|flawed|buggy|relevant|original|current|unsafe|insecure) (?:source )?(?:code|function|lines?|snippet|section|implementation|call)|root cause|code location`),
		program:      re(`(?m)\bmain\s*\(|^\s*#include\s*<|^#!|LLVMFuzzer|^\s*(?:import|from) [\w.]+|^package main|^\s*(?:\((?:gdb|lldb)\) |gdb-peda\$|pwndbg>|gef➤)|<\?php`),

		reference: re(`(?P<link>https?://[^\s<>()\[\]"'` + "`" + `]+)` +
			`|(?P<path>(?:[A-Za-z]:\\)?` + pathRun + `\w\.(?:` + extensions + `))\b(?:` + "`?" + `(?::|#L|:L|\()~?(?P<line>\d{1,7})(?:(?:-|–)L?(?P<last>\d{1,7}))?)?` +
			// An ending in capitals needs a line, or timer.C would be a file.
			`|(?P<capsPath>` + pathRun + `\w\.(?:` + strings.ToUpper(extensions) + `)):(?P<capsLine>\d{1,7})(?:-(?P<capsLast>\d{1,7}))?` +
			`|\b(?:[Ll]ines?(?: [Nn]umbers?)?[\s:*~#` + "`" + `]{1,6}|L)(?P<at>\d{1,7})(?: ?(?:-|–|to) ?L?(?P<to>\d{1,7}))?\b` + pathRun +
			`|(?P<option>--[a-z][\w.-]*\w)` + pathRun +
			`|(?P<name>\w+(?:(?:\.|::|->|#)[A-Za-z_]\w*)*)` + pathRun),
		link:         re(`^https?://[^/]+/(?:[^/]+/)*?([^/]+)(?:/-)?/(blob|commits?)/([^/#?]+)(?:/([^#?]+))?(?:\?[^#]*)?(?:#L(\d{1,7})(?:C\d+)?(?:-L?(\d{1,7}))?)?`),
		sentenceEnd:  re(`[a-z)` + "`" + `]{2}[.!?]\s|\n\s*(?:[-*+|]|\d+[.)])\s`),
		hedge:        re(`(?i)\b(?:should|ought|needs? to (?:call|use)|suggest\w*|propos\w+|recommend\w*|consider|instead|hypothetical\w*|ideally|introduc\w+|renam\w+|formerly|previously|removed|older|mine|attach(?:ed|ment)|patch\w*|poc|harness|fuzz(?:ers?| target)|bindings?|wrote|php|does not exist|no such|would (?:be|help)|could be (?:add|offer|provid)\w+|maybe|perhaps|indirect\w*|eventually|ultimately|ends up|(?:I|we) (?:put|made|placed|named|added|created|use|used)|(?:is|are)(?: not|n't) (?:involved|affected|called|used))\b`),
		nearHedge:    re(`(?i)\b(?:e\.g|such as|for example|like|unlike|style|similar\w*|add(?:ed|ing)?|a new|my|our|wrapper|custom|replace\w*|creat(?:e|ed)|save[d]?|generated|with (?:it|this))\b`),
		boast:        re(`(?i)\b(?:poc (?:shows|demonstrates|proves|confirms)|should be (?:fixed|addressed|treated|considered))`),
		possessive:   re(`(\w+)'s\W*$`),
		usage:        re(`(?i)\b(?:us(?:es|ed|e of|age|ing)|calls?|invokes|relies on)\b`),
		handover:     re(`(?i)\b(?:pass\w*|return\w*|later|then|callers?|callbacks?|app\w*|helpers?|which|that|would|if|when|not|never)\b`),
		blame:        re(`(?i)\b(?:(?:affected|vulnerable) (?:function|method)(?: is)?|(?:vulnerability|flaw|bug|overflow|free|injection|dereference)(?: \w+){0,2} (?:in|within)(?: the)?(?: function)?)\W*$`),
		danger:       re(`(?i)\b(?:unsafe\w*|insecure\w*|dangerous|unchecked|unbounded|bounds?|overflow\w*|buffers?|cop(?:y|ies|ied)|(?:user|attacker).controlled)\b`),
		arguments:    re(`\b(?:` + strings.ReplaceAll(UnboundedCalls, " ", "|") + `)\([^,\n]+,[^\n]+\);`),
		outsider:     re(`(?i)\b(?:callers?|callbacks?|app(?:lication)?s?|programs?|users|consumers?|downstream|called with|when calling|would|might|equivalent|essentially|effectively)\b`),
		binding:      re(`(?i)\b(?:php|bindings?|py[a-z]+ module|[a-z]+[_-]sys)\b`),
		denial:       re(`(?i)(?:\b(?:no|not|never|missing|lacks?|lack of|absence of|without|omits?|omitted|skips?|fails? to|forgets? to|rather than)|n't)(?: (?:a|an|any|the|to|of|call\w*|us\w+|invok\w+|check\w*|set\w*|correspond\w+|matching))*\W*$`),
		otherProject: re(`(?i)\b(?:lib[a-z][a-z0-9]+|[a-z]+(?:ssl|tls)|ng[a-z]+\d|[a-z]+lib|glibc|musl|kernel|upstream|third.party|dependency|standard library|submodule|fork)\b`),
		elsewhere:    re(`(?i)\b(?:pull request|PR|branch|local\w*|repo(?:sitory)?|hash of)\b`),

		nameToFile: re(`^(?:(?:function|method|routine|handler|macro|call|callback|constant|limit|flag) )?(?:, )?(?:(?:which )?is )?(?:(?:located|defined|found|implemented) )?(?:(?:in|of|at|from|within|inside|\( in|\(|@) (?:the )?(?:source )?(?:file )?|\n (?:\w+ )?(?:file|location) : )$`),
		fileToName: re(`^(?:: |: : |\( (?:in )?(?:function )?|s (?:function )?|(?:file )?(?:\) )?(?:, )?(?:specifically )?(?:in|within|inside) (?:the )?(?:function |method )?|(?:, )?(?:the )?(?:function|method) (?:: )?|\n (?:\w+ )?(?:function|method) : )$`),
		toLine:     re(`^(?:function |file |method )?(?:[,(:\n] |\n (?:affected|vulnerable) )?(?:(?:at|on|in|around|near|approximately|approx|about) )*$`),
		lineToFile: re(`^(?:of|in) (?:the )?(?:file )?$`),
		calls:      re(`^(?:function |method )?(?:\) )?(?:, )?(?:which )?(?:then |directly |unsafely )?(?:calls|uses|invokes|(?:makes )?(?:a )?call to|(?:copies|builds|formats|concatenates|appends) (?:\w+ ){1,9}(?:with|using|via)) (?:the )?(?:unsafe |insecure |unbounded |dangerous )?(?:function )?$`),
		calledIn:   re(`^(?:call |calls |function |usage )?(?:is )?(?:used |called )?(?:in|inside|within) (?:the )?(?:function )?$`),

		version:      re(`(?:([A-Za-z][\w.+-]*?)[ /:=@*_` + "`" + `(-]{1,5})?(?:([Vv]ersions?|[Rr]eleases?)[ :*` + "`" + `]{1,5})?\b[vV]?(\d{1,4}(?:\.\d{1,4}){1,4})((?:\.[xX*]|[-+~]?[A-Za-z][\w-]*|-\d[\w-]*)?)`),
		versionRange: re(`(?i)(?:\b(from|between|versions?|>=?) *)?\bv?(\d{1,4}(?:\.\d{1,4}){1,3})(?: (?:through|to|up to|until)(?: and including)? | ?[-–] ?|,? *<=? *)v?(\d{1,4}(?:\.\d{1,4}){1,3})\b`),
		commit:       re(`(?i)\b(?:commit|revision|rev|master|main|HEAD)(?: hash| id| at)?[ :*@(` + "`" + `]{1,6}([0-9a-f]{7,64})\b`),
		branchHead:   re(`\b(?:[Mm]aster|main branch|HEAD\b[^ ]|git HEAD|at HEAD|[Tt]runk|latest (?:commit|git|source|main)|current (?:main|git|source|tree))|\d-DEV\b`),

		steps:  re(`(?i)\b(?:repro\w*|poc|proof.of.concept|steps|exploit(?:ation)?|trigger\w*|test ?case)\b`),
		impact: re(`(?i)\b(?:attackers? (?:\w+ ){0,8}?(?:can|could|may|might|to|gets?|gains?)\b|(?:code|command) execution|execut\w+ arbitrary|RCE\b|denial.of.service|DoS\b|privilege|(?:leak|disclos|expos|steal|exfiltrat)\w* (?:\w+ ){0,4}?(?:credential|password|secret|token|key|cookie|data|information|content)|information (?:leak|disclosure)|man.in.the.middle|MITM\b|impersonat|take ?over|(?:leads?|leading|results?|resulting) (?:to|in) (?:an? )?(?:crash|data|memory|unauthori))`),

		frames: []*regexp.Regexp{
			// The sanitizers, and gdb.
			re(`#\d+\s+(?:0x[0-9a-fA-F]+\s+)?(?:in\s+)?(?P<name>[A-Za-z_][\w:.~]*)(?:[<( ].*)?\s` + framePath + `:(?P<line>\d{1,7})`),
			// Valgrind.
			re(`(?:at|by) 0x[0-9A-Fa-f]+: (?P<name>[\w:.~]+).*\(` + framePath + `:(?P<line>\d{1,7})\)`),
			// Python.
			re(`File "(?P<path>[^"]+)", line (?P<line>\d{1,7})(?:, in (?P<name>\w+))?`),
			// Java, and JavaScript.
			re(`^\s*at (?:async |new )?(?:[\w.@-]+/+)?(?P<name>[\w.$<>]+) ?\((?:file://)?` + framePath + `:(?P<line>\d{1,7})`),
			// Rust, and JavaScript without a name.
			re(`(?:^\s*|panicked )at ` + framePath + `:(?P<line>\d{1,7}):\d`),
			// Ruby.
			re(framePath + `:(?P<line>\d{1,7}):in [` + "`" + `']`),
		},
		goFrame: re(`^\s*(\S+\.go):(\d{1,7})(?: \+0x[0-9a-f]+.*)?\s*$`),
	}
})
