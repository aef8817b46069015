package surface

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/guard"
	"docket/internal/rank"
)

// signer finds who may call an instruction: the signer whose key the accounts
// or the handler compare with something.
func (s anchorScan) signer(e *Entry, fields []field) {
	for _, signer := range fields {
		if !signer.signs() {
			continue
		}
		for _, fd := range fields {
			for _, c := range fd.constraints {
				gate := fd.file.check(c)
				switch key := requiredKey(signer, fd, c); {
				case key != "":
					s.restrict(e, key, &gate)
					return
				case fd.name != signer.name && c.has(signer.name) && c.has("authority", "seeds") && fd.constraint("init", "init_if_needed") == nil:
					e.Role, e.Gate = Depositor, cmp.Or(e.Gate, &gate)
				}
			}
		}
		compares := func(g guard.Guard) bool {
			return tests(g) && (strings.Contains(g.Text, "accounts."+signer.name+".key") || strings.Contains(g.Text, "("+signer.name+".key"))
		}
		if gate := firstGuard(e.own, compares); gate != nil {
			s.restrict(e, signer.name, gate)
			return
		}
	}
}

// requiredKey returns what a constraint on an account requires a signer's key to equal.
func requiredKey(signer, on field, constraint span) string {
	tidy := strings.NewReplacer("crate::", "", ".load()?", "", ".key()", "", "(", "", ")", "", "*", "", "&", "")
	switch {
	case constraint.is(0, "address", "=") && on.name == signer.name:
		return tidy.Replace(on.file.text(constraint[2:]))
	case constraint.is(0, "has_one", "=", signer.name):
		return on.name + "." + signer.name
	case constraint.is(0, "seeds") && constraint.has(signer.name) && on.constraint("init", "init_if_needed") == nil &&
		says(on.name, "permission whitelist allowlist role operator badge"):
		return on.name + " account"
	case !constraint.is(0, "constraint", "="):
		return ""
	}
	var keys []string
	for test := range strings.SplitSeq(tidy.Replace(on.file.text(constraint[2:])), "||") {
		left, right, ok := strings.Cut(test, "==")
		left, right = strings.TrimSpace(left), strings.TrimSpace(right)
		if ok && strings.TrimSuffix(right, ".key") == signer.name {
			left, right = right, left
		}
		if ok && strings.TrimSuffix(left, ".key") == signer.name {
			keys = append(keys, right)
		}
	}
	return strings.Join(keys, " or ")
}

// restrict records that only the holder of a key may call an entry point.
func (m *Map) restrict(e *Entry, key string, gate *Check) {
	e.Role, e.Key, e.Gate = Keyholder, key, gate
	for one := range strings.SplitSeq(key, " or ") {
		m.hold(Asset{Name: one, Class: Authority, Holder: "key or role that the caller must hold", At: gate.Place,
			Worst: "its privileged calls are made by someone else"})
	}
}

// stateAssets records the account layouts of a program, and returns the largest.
func (s anchorScan) stateAssets(program *file) string {
	name, most := "", -1
	for _, st := range s.structs {
		if !st.state || st.file.project() != program.project() {
			continue
		}
		s.hold(Asset{Name: st.name, Class: Data, Holder: "account owned by the program", Detail: s.seedsOf(st.name), At: st.at,
			Worst: "every instruction that reads it acts on false values"})
		if len(st.fields) > most {
			name, most = st.name, len(st.fields)
		}
	}
	return name
}

// seedsOf quotes the seeds of the first account of a type that has any.
func (s anchorScan) seedsOf(typ string) string {
	for _, st := range s.structs {
		for _, fd := range st.fields {
			if seeds := fd.constraint("seeds"); seeds != nil && fd.typ.has(typ) {
				return fd.file.text(seeds)
			}
		}
	}
	return ""
}

// accountAssets records the assets among an instruction's accounts, and returns
// the most valuable that it can write.
func (s anchorScan) accountAssets(fields []field) string {
	var funds, mint, state string
	for _, fd := range fields {
		detail := fd.file.text(fd.constraint("seeds", "address", "constraint"))
		switch {
		case fd.writable() && says(fd.name, "vault treasury reserve escrow") && (fd.untyped() || fd.typ.has("TokenAccount", "SystemAccount")):
			funds = cmp.Or(funds, s.hold(Asset{Name: "vault balances", Class: Funds, Holder: "token accounts that the program controls", At: fd.at,
				Detail: s.vaultNames(), Worst: "the deposits are drained or frozen"}))
		case fd.writable() && fd.typ.has("Mint"):
			mint = cmp.Or(mint, s.hold(Asset{Name: fd.name, Class: Funds, Holder: "mint", Detail: detail, At: fd.at,
				Worst: "tokens are minted without backing"}))
		case fd.untyped() && fd.constraint("seeds") != nil && says(fd.name, "authority signer"):
			s.hold(Asset{Name: fd.name + " PDA", Class: Authority, Holder: "address for which the program signs", Detail: detail, At: fd.at,
				Worst: "the program signs a transfer that an attacker chose"})
		case fd.writable() && state == "":
			if i := slices.IndexFunc(s.Assets, func(a Asset) bool { return a.Class == Data && fd.typ.has(a.Name) }); i >= 0 {
				state = s.Assets[i].Name
			}
		}
	}
	return cmp.Or(funds, mint, state)
}

func (s anchorScan) vaultNames() string {
	var names []string
	for _, st := range s.structs {
		for _, fd := range st.fields {
			if !st.state && says(fd.name, "vault treasury reserve escrow") && fd.typ.has("TokenAccount") {
				names = appendNew(names, fd.name)
			}
		}
	}
	return strings.Join(names, ", ")
}

// accountCrossings sorts an instruction's accounts into those that something
// ties down, and those that the caller is free to choose.
func (s anchorScan) accountCrossings(e *Entry, fields []field) []*Crossing {
	sorts := []*Crossing{
		{What: "accounts tied by a constraint"},
		{What: "accounts with no type and no constraint"},
		{What: "token accounts or mints of the caller's choice"},
		{What: "state accounts checked by type alone"},
		{What: "state accounts that are set up only if they are new"},
	}
	for _, fd := range fields {
		if fd.signs() || fd.typ.has("Program", "Interface", "Sysvar") {
			continue
		}
		tie, sort := tieOf(fd, fields, e), sorts[3]
		switch {
		case fd.constraint("init_if_needed") != nil && !fd.typ.has("TokenAccount", "Mint"):
			sort = sorts[4]
		case tie != nil:
			sort = sorts[0]
			sort.Checks = append(sort.Checks, Check{tie.Place, fd.name + ": " + tie.Text})
		case fd.untyped() || fd.typ.has("SystemAccount"):
			sort = sorts[1]
		case fd.typ.has("TokenAccount", "Mint"):
			sort = sorts[2]
		}
		sort.Kind, sort.Class, sort.Asset = Account, rank.Authorization, e.Asset
		sort.Names, sort.At = append(sort.Names, fd.name), cmp.Or(sort.At, fd.at)
	}
	return slices.DeleteFunc(sorts, func(c *Crossing) bool { return len(c.Names) == 0 })
}

// tieOf returns what ties an account to the others, or nil.
func tieOf(fd field, fields []field, e *Entry) *Check {
	for _, words := range [][]string{{"address", "seeds", "constraint", "has_one", "owner"}, {"token", "associated_token", "mint", "init", "zero"}} {
		if c := fd.constraint(words...); c != nil {
			return new(fd.file.check(c))
		}
	}
	for _, other := range fields {
		for _, c := range other.constraints {
			// Naming an untyped account in seeds, or as a new account's authority, checks nothing about it.
			if c.has(fd.name) && (c.is(0, "has_one") || c.is(0, "constraint") || !fd.untyped() && other.constraint("init") == nil) {
				return new(other.file.check(c))
			}
		}
	}
	return firstGuard(e.own, func(g guard.Guard) bool {
		return naming(fd.name)(g) && (strings.Contains(g.Text, "key") || strings.Contains(g.Text, "owner"))
	})
}
