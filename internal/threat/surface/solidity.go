package surface

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/rank"
	"docket/internal/symbols"
)

// findSolidity maps the functions of each contract that can change its state.
func (m *Map) findSolidity() {
	for _, f := range m.code.in(symbols.Solidity) {
		for i := 0; i < len(f.tokens); i++ {
			if !f.tokens.is(i, "contract") {
				continue
			}
			open := f.tokens[i:].find("{")
			if open < 0 {
				break
			}
			m.contract(f, f.tokens.word(i+1), f.tokens.inside(i+open))
			i = f.tokens.closing(i + open)
		}
	}
}

func (m *Map) contract(f *file, name string, body span) {
	if len(body) == 0 {
		return
	}
	var entries []*Entry
	for _, fn := range f.functions {
		header := fn.header()
		if fn.Start < int(body[0].Line) || fn.End > int(body[len(body)-1].Line) ||
			!header.has("external", "public") || header.has("view", "pure") || fn.Name == "constructor" {
			continue
		}
		e := &Entry{Kind: Method, Name: name + "." + fn.Name, At: fn.place(), Group: name, Role: Anyone, own: []*function{fn}}
		m.add(e)
		m.sender(e)
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return
	}
	asset := m.storageAssets(f, name, body)
	open := &Crossing{Kind: Input, What: "functions that any address can call", Class: rank.Authorization, Asset: asset}
	seen := map[*function]bool{}
	for _, e := range entries {
		e.Asset = asset
		if e.Role == Anyone {
			open.Names, open.At, open.Entries = appendNew(open.Names, e.own[0].Name), cmp.Or(open.At, e.At), append(open.Entries, e)
		}
		m.externalCalls(e, seen)
	}
	if len(open.Entries) > 0 {
		m.Crossings = append(m.Crossings, open)
	}
	m.contractArguments(entries)
}

// contractArguments records the arguments of the functions that need no role, in
// two crossings for the whole contract.
func (m *Map) contractArguments(entries []*Entry) {
	before := len(m.Crossings)
	for _, e := range entries {
		if e.Role != Keyholder {
			var names []string
			for _, param := range e.own[0].params.split(",") {
				names = append(names, parameterName(param))
			}
			m.arguments(e, names)
		}
	}
	each := slices.Clone(m.Crossings[before:])
	m.Crossings = m.Crossings[:before]
	for _, c := range each {
		c.Names = []string{c.Entries[0].own[0].Name + "(" + strings.Join(c.Names, ", ") + ")"}
		m.join(before, c)
	}
}

// join adds a crossing to one of the same sort from an index on, or appends it.
func (m *Map) join(from int, c *Crossing) {
	for _, other := range m.Crossings[from:] {
		if other.What == c.What && (len(other.Checks) == 0) == (len(c.Checks) == 0) {
			other.Names = appendNew(other.Names, c.Names[0])
			for _, e := range c.Entries {
				other.Entries = appendNew(other.Entries, e)
			}
			for _, check := range c.Checks {
				other.Checks = appendNew(other.Checks, check)
			}
			return
		}
	}
	m.Crossings = append(m.Crossings, c)
}

// sender finds who may call a function, from its modifiers and its tests of the sender.
func (m *Map) sender(e *Entry) {
	fn := e.own[0]
	for _, holder := range append([]*function{fn}, m.overridden(fn)...) {
		if modifier := restriction(holder); modifier != nil {
			m.restrict(e, holder.file.text(modifier), new(holder.file.check(modifier)))
			return
		}
	}
	for _, c := range fn.calls {
		if says(c.name, "authorize check_owner check_role check_governance check_admin") {
			m.restrict(e, c.name, &Check{Place{fn.file.path, c.line}, c.name})
			return
		}
	}
	senders := senderNames(fn)
	gate := firstGuard(e.own, func(g guard.Guard) bool {
		return tests(g) && slices.ContainsFunc(senders, func(name string) bool { return slices.Contains(Identifiers(withSender(g.Text)), name) })
	})
	if gate == nil {
		return
	}
	// A sender who must be an argument acts only for themselves.
	if key := comparedWith(withSender(gate.Text), senders); key != "" && !fn.params.has(key) {
		m.restrict(e, key, gate)
	} else {
		e.Role, e.Gate = Depositor, gate
	}
}

// header returns what stands between a function's parameters and its body.
func (fn *function) header() span { return fn.body[:max(fn.body.find("{"), 0)] }

// restriction returns the modifier that limits who calls a function, or nil.
func restriction(fn *function) span {
	header := fn.header()
	for i := range header {
		if word := header.word(i); says(word, "only auth restricted requires_auth") && !says(word, "proxy initializing") {
			if header.is(i+1, "(") {
				return header[i : header.closing(i+1)+1]
			}
			return header[i : i+1]
		}
	}
	return nil
}

// overridden returns the inherited functions to which one passes its call on.
func (m *Map) overridden(fn *function) []*function {
	if fn.body.find("super", ".", fn.Name) < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.code.byName[fn.Name]), func(other *function) bool {
		return other.file == fn.file || !fn.file.tokens.has(other.file.stem())
	})
}

// withSender spells the sender as one word.
func withSender(text string) string {
	return strings.NewReplacer("msg.sender", "_msgSender", "_msgSender()", "_msgSender").Replace(text)
}

// senderNames returns the words by which a function knows its sender.
func senderNames(fn *function) []string {
	names := []string{"_msgSender"}
	for i := range fn.body {
		if fn.body.is(i, "=", "_msgSender") || fn.body.is(i, "=", "msg", ".", "sender") {
			names = append(names, fn.body.word(i-1))
		}
	}
	return names
}

// comparedWith returns the name that a guard's text compares with the sender.
func comparedWith(text string, senders []string) string {
	words := strings.Fields(text)
	names := func(word string) []string {
		return slices.DeleteFunc(Identifiers(word), func(name string) bool { return name == "address" || name == "require" })
	}
	for i := 1; i+1 < len(words); i++ {
		left, right := strings.Join(names(words[i-1]), "."), strings.Join(names(words[i+1]), ".")
		if slices.Contains(senders, right) {
			left, right = right, left
		}
		if (words[i] == "==" || words[i] == "!=") && slices.Contains(senders, left) && right != "0" {
			return strings.Replace(right, "this", "the contract's own address", 1)
		}
	}
	return ""
}

// storageAssets records what a contract holds, and returns the most valuable.
func (m *Map) storageAssets(f *file, contract string, body span) string {
	var ledgers []string
	at := f.place(body)
	for _, statement := range body.split(";") {
		// What follows a function's closing brace is a declaration of its own.
		for open := statement.find("{"); open >= 0; open = statement.find("{") {
			statement = statement[statement.closing(open)+1:]
		}
		if end := statement.find("="); end >= 0 {
			statement = statement[:end]
		}
		name := statement.word(len(statement) - 1)
		if !statement.has("constant", "function", "event", "error", "using") && says(name, "balance supply reserve share deposit stake allowance debt collateral reward released") {
			if ledgers = append(ledgers, name); len(ledgers) == 1 {
				at = f.place(statement)
			}
		}
	}
	if len(ledgers) > 0 || body.has("safeTransfer", "safeTransferFrom", "sendValue") || body.find("msg", ".", "value") >= 0 {
		return m.hold(Asset{Name: contract + " balances", Class: Funds, Holder: "the contract and its storage", Detail: strings.Join(ledgers, ", "), At: at,
			Worst: "value is taken, minted or locked"})
	}
	return m.hold(Asset{Name: contract + " storage", Class: Data, Holder: "the contract's storage", At: at, Worst: "the contract acts on false state"})
}

// A handover is a way in which a contract gives control to, or takes a word from, the outside.
type handover struct {
	what, names string
	class       rank.Class
	// protection lists the words of what makes it safe.
	protection string
}

func handovers() []handover {
	return []handover{
		{"other code runs on this contract's storage", "delegatecall functionDelegateCall upgradeToAndCall selfdestruct", rank.Authorization, "only authorize"},
		{"control passes to another address, which can call back", "call sendValue functionCall functionCallWithValue send safeTransfer safeTransferFrom transferFrom onFlashLoan", rank.Concurrency, "non_reentrant lock no_reentrancy"},
		{"a signature stands for the caller", "ecrecover recover tryRecover isValidSignatureNow", rank.Authentication, "nonce deadline expiry"},
		{"a price or reserve is read from another contract", "latestRoundData latestAnswer getReserves slot0", rank.Economic, "updated_at stale twap"},
	}
}

// externalCalls records the handovers that an entry point reaches in functions not yet seen.
func (m *Map) externalCalls(e *Entry, seen map[*function]bool) {
	from := slices.IndexFunc(m.Crossings, func(c *Crossing) bool { return c.Entries[0].Group == e.Group })
	if from < 0 {
		from = len(m.Crossings)
	}
	for _, fn := range e.reach {
		if seen[fn] && fn != e.own[0] || fn.file != e.own[0].file {
			continue
		}
		seen[fn] = true
		m.noteOracle(fn)
		for _, h := range handovers() {
			names := strings.Fields(h.names)
			for i := range fn.body {
				if slices.Contains(names, fn.body.word(i)) && (fn.body.is(i+1, "(") || fn.body.is(i+1, "{")) && !fn.body.is(i-2, "super") &&
					(fn.body.is(i-1, ".") || m.code.resolve(fn.file, nil, "", fn.body.word(i)) == nil) {
					m.join(from, &Crossing{Kind: Call, What: h.what, Names: []string{fn.Name + ": " + fn.body.word(i)}, At: fn.file.place(fn.body[i:]),
						Checks: checks(cmp.Or(wordIn(e.own[0], h.protection), wordIn(fn, h.protection))), Class: h.class, Asset: e.Asset, Entries: []*Entry{e}})
					break
				}
			}
		}
	}
}

// wordIn returns the first name in a function that says one of some words, or nil.
func wordIn(fn *function, words string) *Check {
	for i := range fn.body {
		if fn.body[i].Kind == symbols.Word && says(fn.body.word(i), words) {
			return new(fn.file.check(fn.body[i : i+1]))
		}
	}
	return nil
}
