package guard

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// sides turns a diff without headers into the contents before and after it.
func sides(diff string) (before, after []byte) {
	for line := range strings.Lines(strings.TrimPrefix(diff, "\n") + "\n") {
		mark := line[0]
		if mark != '\n' {
			line = line[1:]
		}
		if mark != '+' {
			before = append(before, line...)
		}
		if mark != '-' {
			after = append(after, line...)
		}
	}
	return before, after
}

func compareSides(s *Scanner, path, diff string) FileChange {
	before, after := sides(diff)
	return s.Compare(path, before, after)
}

// summary gives what the tables compare of each row.
func summary(rows []Row) []string {
	var lines []string
	for _, r := range rows {
		what := string(r.Kind)
		if r.Kind == Changed {
			what = string(r.Direction)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s:%d %s", what, r.Class, r.Function, r.Line, r.Text))
	}
	return lines
}

var changes = []struct {
	name, path, diff string
	want             []string
}{
	{"check with an exit", "a.c", `
 int f(void)
 {
+  if(len > size)
+    return -1;
   copy();
 }`, []string{"added bounds f:3 if(len > size) return -1"}},
	{"exit added to a warning", "a.c", `
 int f(void)
 {
   if(n > MAX_NAME) {
     warn();
+    goto fail;
   }
 }`, []string{"tightened limit f:3 if(n > MAX_NAME) { warn(); goto fail }"}},
	{"guard commented out from afar", "a.c", `
 int f(void)
 {
+  /*
   first();
   if(!authorized(user))
     return -1;
+  */
 }`, []string{"removed authorization f:4 if(!authorized(user)) return -1"}},
	{"change inside a block comment", "a.c", `
 /* Callers write:
    a();
-   if(len > size) return -1;
    b(); */`, nil},
	{"other spelling of a null check", "a.c", `
-if(NULL == p || (len > 4)) return -1;
+if(!p || 4 < len) { return FAILED; }`, nil},
	{"directive", "a.c", "+#if (SIZE > MAX)\n+return -1;\n+#endif", nil},
	{"loop bound", "a.c", `
-for(i = 0; i <= n; i++)
+for(i = 0; i < n; i++)
   a[i] = 0;`, []string{"tightened bounds :1 for(i = 0; i < n; i++)"}},
	{"clamp", "a.c", "-if(len > size)\n+if(len >= size)\n   len = size - 1;", []string{"tightened bounds :1 if(len >= size)"}},
	{"early answer", "a.c", "-if(len > 8)\n+if(len >= 8)\n   return fast(a);", []string{"rewritten bounds :1 if(len >= 8) return fast(a)"}},
	{"exit moved under a further condition", "a.c", " if(verifypeer) {\n+  if(x)\n   return;\n }", []string{"added other :2 if(x) return"}},
	{"new loop", "a.c", "+for(i = 0; i < n; i++)\n+  a[i] = 0;", nil},
	{"declaration of a checker", "a.c", "+int verify_peer(int a);", nil},
	{"Anchor constraints", "lib.rs", `
 pub struct Swap<'info> {
-    pub payer: Signer<'info>,
+    pub payer: UncheckedAccount<'info>,
     #[account(
         mut,
+        address = pool.vault,
     )]
     pub vault: Account<'info, Vault>,
 }`, []string{"removed signer Swap:2 payer: Signer<'info>", "added account Swap:5 address = pool.vault"}},
	{"variable named like a constraint", "lib.rs", "+let owner = a;\n+bump = 1;", nil},
	{"last line of a long require", "lib.rs", `
 fn swap() {
     require!(
         open
-            && amount_out >= minimum,
+            && amount_out > minimum,
         Error::Slippage
     );
 }`, []string{"tightened economic swap:2 require!(open && amount_out > minimum, Error::Slippage)"}},
	{"weaker macro", "lib.rs", "-require_gt!(amount, 0);\n+require_gte!(amount, 0);",
		[]string{"loosened economic :1 require_gte!(amount, 0)"}},
	{"Go", "a.go", `
 func open(name string) error {
+	if strings.Contains(name, "..") {
+		return errors.New("bad name")
+	}
 	s := ` + "`" + `
+	if len(a) > max { return err }
 	` + "`" + `
 }`, []string{`added path open:2 if strings.Contains(name, "..") { return errors.New("bad name") }`}},
	{"Python", "a.py", `
 def view(request):
     """Needs:
+    if not request.user.is_staff: raise Denied
     """
     if (
         not request.user.is_authenticated
-        or not request.user.is_staff
     ):
         raise Denied()`, []string{"loosened authorization view:5 if (not request.user.is_authenticated): raise Denied()"}},
	{"TypeScript", "a.ts", `
 function merge(key) {
+  if (key === '__proto__') throw new Error('no')
   set(key)
 }`, []string{"added validation merge:2 if (key === '__proto__') throw new Error('no')"}},
	{"Java", "A.java", `
 class A {
     void read() {
-        if (!user.hasRole(role)) {
+        if (user.hasRole(role)) {
             throw new E();
         }
     }
 }`, []string{"flipped authorization read:3 if (user.hasRole(role)) { throw new E() }"}},
	{"PHP", "a.php", `
 function login($p) {
-    if ($p !== $password) die();
+    if ($p != $password) die();
-    echo htmlspecialchars($p);
+    echo $p;
 }`, []string{"removed escaping login:3 htmlspecialchars($p)", "loosened authorization login:2 if ($p != $password) die()"}},
	{"Ruby", "a.rb", `
 def destroy
-  raise Forbidden unless user.is_admin?
   post.destroy
 end`, []string{"removed authorization destroy:2 raise Forbidden unless user.is_admin?"}},
	{"Solidity", "A.sol", `
-function take(uint a) external nonReentrant {
+function take(uint a) external {
+    require(a <= balance, "too much");
 }`, []string{"removed locking take:1 nonReentrant", `added economic take:2 require(a <= balance, "too much")`}},
	{"unknown language", "notes.txt", "+if(len > size) return -1;", nil},
}

func TestRows(t *testing.T) {
	s := Builtin().NewScanner()
	for _, tc := range changes {
		t.Run(tc.name, func(t *testing.T) {
			for _, ending := range []string{"\n", "\r\n"} {
				diff := strings.ReplaceAll(strings.TrimPrefix(tc.diff, "\n"), "\n", ending)
				got := summary(compareSides(s, tc.path, diff).Rows())
				if !slices.Equal(got, tc.want) {
					t.Errorf("with %q:\n got %q\nwant %q", ending, got, tc.want)
				}
			}
		})
	}
}

func TestDirections(t *testing.T) {
	s := Builtin().NewScanner()
	for _, tc := range []struct {
		before, after string
		want          Direction
	}{
		{"len >= size", "len > size", Loosened},
		{"len > size", "size <= len", Tightened},
		{"len > 255", "len > 1024", Loosened},
		{"len < 4", "len < 8", Tightened},
		{"len > size", "len + 1 > size", Tightened},
		{"len == size", "len >= size", Tightened},
		{"len > size", "len < size", Flipped},
		{"len == size", "len != size", Flipped},
		{"len > size", "len > size || !p", Tightened},
		{"len > size", "len > size && strict", Loosened},
		{"len > size || p", "len > size && p", Loosened},
		{"len > size", "len > buf->size", Renamed},
		{"len > size", "len > size / 2", Rewritten},
	} {
		rows := compareSides(s, "a.c", fmt.Sprintf("-if(%s) return -1;\n+if(%s) return -1;", tc.before, tc.after)).Rows()
		if len(rows) != 1 || rows[0].Direction != tc.want || !strings.Contains(rows[0].Before.Text, tc.before) {
			t.Errorf("%s to %s: got %q, want one %s row", tc.before, tc.after, summary(rows), tc.want)
		}
	}
}

func TestWeightsPutRoutineLast(t *testing.T) {
	s := Builtin().NewScanner()
	for _, tc := range []struct {
		path, code  string
		least, most int
	}{
		{"a.go", "if err != nil {\n\treturn err\n}", 1, 1},
		{"a.c", "if(result) return result;", 1, 1},
		{"a.c", "if(!copy) return E_OUT_OF_MEMORY;", 1, 1},
		{"a.rs", "\n#[cfg(test)]\nmod tests {\n    fn t() { assert!(a.is_signer); }\n}", 1, 1},
		{"a.c", "if(!p) return NULL;", 2, 2},
		{"a.c", "if(n > SIZE_MAX / 2) return E_OUT_OF_MEMORY;", 7, 10},
		{"a.c", "if(!verify_signature(m)) goto fail;", 7, 10},
		{"a.rs", "if !payer.is_signer { return Err(e); }", 9, 10},
	} {
		guards := s.List(tc.path, []byte(tc.code))
		if len(guards) != 1 || guards[0].Weight < tc.least || guards[0].Weight > tc.most {
			t.Errorf("%q: got %+v, want one of weight %d to %d", tc.code, guards, tc.least, tc.most)
		}
	}
}

func TestNetAcrossFiles(t *testing.T) {
	s := Builtin().NewScanner()
	const guard = "require!(a.is_signer);"
	left, entered := compareSides(s, "a.rs", "-"+guard), compareSides(s, "b.rs", "+"+guard)
	if rows := Net(left, entered); len(rows) != 0 {
		t.Errorf("a move gave %q", summary(rows))
	}
	rows := Net(left, entered, compareSides(s, "c.rs", "+"+guard), compareSides(s, "d.rs", "+"+guard))
	if len(rows) != 1 || rows[0].Kind != Added || rows[0].Count != 2 || len(rows[0].Paths) != 2 {
		t.Errorf("got %+v, want one added row for two files", rows)
	}
}

func TestGuardThatLeavesWithItsCodeScoresLess(t *testing.T) {
	s := Builtin().NewScanner()
	const guard = "-if(len > size) return -1;\n"
	alone := compareSides(s, "a.c", guard).Rows()[0]
	among := compareSides(s, "a.c", guard+strings.Repeat("-work();\n", 100)).Rows()[0]
	if among.Weight != alone.Weight || among.Score*2 > alone.Score {
		t.Errorf("scores are %d alone and %d among 100 lines", alone.Score, among.Score)
	}
}

func TestCompareCountsLinesAndNamesFunctions(t *testing.T) {
	got := compareSides(Builtin().NewScanner(), "a.go", `
 func b() {
-	x()
 }
 func kept() {
 }
 func a() {
+	y()
+	z()
 }`)
	if got.Added != 2 || got.Removed != 1 || !slices.Equal(got.Functions, []string{"a", "b"}) {
		t.Errorf("got %+v", got)
	}
}

func TestEveryAnchorTokenIsAGuard(t *testing.T) {
	s := Builtin().NewScanner()
	samples := []string{
		"require!(a);", "require_eq!(a, b);", "require_neq!(a, b);", "require_gt!(a, b);", "require_gte!(a, b);",
		"require_keys_eq!(a, b);", "require_keys_neq!(a, b);", "let x = a.is_signer;", "let x = a.is_writable;",
		"pub a: Signer<'info>,", "let x = a.owner == b;", "let x = a.owner() != b;", "let x = a.key() == b;",
	}
	for constraint := range strings.FieldsSeq(`has_one constraint address seeds bump close owner token::authority
		token::mint associated_token::authority associated_token::mint mint::authority`) {
		samples = append(samples, "#[account(mut, "+constraint+" = a)]")
	}
	for _, code := range samples {
		if guards := s.List("lib.rs", []byte(code)); len(guards) != 1 || guards[0].Weight < 6 {
			t.Errorf("%s: got %+v, want one guard of weight 6 or more", code, guards)
		}
	}
}
