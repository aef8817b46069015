package main

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/feed"
	"docket/internal/ledger"
	"docket/internal/similar"
	"docket/internal/vuln"
)

// sameWords is the share of the shorter text's word pairs above which two texts
// count as one source's words.
const sameWords = 0.5

type duplicatesBench struct {
	size, sample   int
	heldOut, paths bool
	out            io.Writer
}

// An account is one source's words for a flaw.
type account struct{ id, title, body string }

func duplicatesCommand() *cobra.Command {
	var b duplicatesBench
	cmd := &cobra.Command{
		Use:   "duplicates FEED...",
		Short: "Find the other source's account of a flaw among many cases",
		Long: `Pair each OSV record with the CVE record that it names, unless their words are
nearly the same. Then store one side among other records of its sort, without ids
and links, and look for it with the other side. A third of the pairs, chosen by a
hash of the id, is for tuning, and the rest is held out.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b.out = cmd.OutOrStdout()
			return b.run(cmd.Context(), args)
		},
	}
	cmd.Flags().IntVar(&b.size, "cases", 5000, "how many cases the ledger holds")
	cmd.Flags().IntVar(&b.sample, "sample", 0, "look for only so many pairs")
	cmd.Flags().BoolVar(&b.heldOut, "held-out", false, "measure on the held-out pairs")
	cmd.Flags().BoolVar(&b.paths, "no-module-paths", false, "remove module paths as well as links")
	return cmd
}

func (b *duplicatesBench) run(ctx context.Context, feeds []string) error {
	c, err := b.load(ctx, feeds)
	if err != nil {
		return err
	}
	pairs := c.pairs()
	for _, side := range []struct {
		name   string
		stored int
		others []account
	}{{"CVE text among advisories", 0, slices.Concat(c.advisories, c.cves)}, {"advisory among CVE texts", 1, slices.Concat(c.cves, c.advisories)}} {
		fmt.Fprintf(b.out, "%s: ", side.name)
		if err := b.measure(ctx, pairs, side.stored, side.others); err != nil {
			return err
		}
	}
	return nil
}

// An accountSet holds both sorts of account, at most one of each for a flaw.
type accountSet struct {
	advisories, cves []account
	// unwanted matches the ids and links that would give a pair away.
	unwanted *regexp.Regexp
	byID     map[string]account
	advised  map[string]bool
}

// load reads the feeds, and puts the accounts in a fixed random order.
func (b *duplicatesBench) load(ctx context.Context, feeds []string) (*accountSet, error) {
	pattern := `(?i)https?://\S+|\b(?:CVE|GO|PYSEC)-\d+-\d+|\bGHSA(?:-\w{4}){3}`
	if b.paths {
		pattern += `|\b[\w.-]+\.[a-z]{2,4}/[\w./-]+`
	}
	c := &accountSet{unwanted: regexp.MustCompile(pattern), byID: map[string]account{}, advised: map[string]bool{}}
	for _, path := range feeds {
		for batch, err := range feed.ReadFile(ctx, path) {
			if err != nil {
				return nil, err
			}
			for _, r := range batch.Records {
				if !r.Rejected {
					c.add(account{r.ID, r.Summary, r.Description}, r.Aliases)
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the order is meant to repeat
	for _, list := range [][]account{c.advisories, c.cves} {
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return c, nil
}

func (c *accountSet) add(a account, aliases []string) {
	if _, known := c.byID[a.id]; known {
		return
	}
	a.title, a.body = c.unwanted.ReplaceAllString(a.title, ""), c.unwanted.ReplaceAllString(a.body, "")
	c.byID[a.id] = a
	if vuln.IsCVE(a.id) {
		c.cves = append(c.cves, a)
		return
	}
	// The flaw of an advisory goes by its CVE id.
	if i := slices.IndexFunc(aliases, vuln.IsCVE); i >= 0 {
		a.id = aliases[i]
	}
	if !c.advised[a.id] {
		c.advisories, c.advised[a.id] = append(c.advisories, a), true
	}
}

// pairs returns each advisory with its CVE, if their words differ.
func (c *accountSet) pairs() (pairs [][2]account) {
	for _, a := range c.advisories {
		if cve, ok := c.byID[a.id]; ok && vuln.IsCVE(a.id) && overlap(a, cve) <= sameWords {
			pairs = append(pairs, [2]account{a, cve})
		}
	}
	return pairs
}

// overlap is the share of the shorter text's word pairs that the other has too.
func overlap(a, b account) float64 {
	pairsOf := func(a account) map[[2]string]bool {
		words, set := cases.Words(a.title+" "+a.body), map[[2]string]bool{}
		for i := 1; i < len(words); i++ {
			set[[2]string(words[i-1:])] = true
		}
		return set
	}
	ours, theirs, shared := pairsOf(a), pairsOf(b), 0
	for pair := range ours {
		if theirs[pair] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, min(len(ours), len(theirs))))
}

// fill stores one side of every pair, and other flaws up to the size, and returns
// the case of each flaw. Records are used again if there are too few.
func (b *duplicatesBench) fill(ctx context.Context, l *ledger.Ledger, pairs [][2]account, side int, others []account) (map[string]cases.ID, error) {
	var stored []account
	taken := map[string]bool{}
	for _, pair := range pairs {
		stored, taken[pair[side].id] = append(stored, pair[side]), true
	}
	others = slices.DeleteFunc(others, func(a account) bool { return taken[a.id] })
	for i := 0; len(stored) < b.size && len(others) > 0; i++ {
		stored = append(stored, others[i%len(others)])
	}
	// Ties go to the older case, so the true ones must not be the oldest.
	slices.Reverse(stored)
	caseOf := map[string]cases.ID{}
	return caseOf, l.Update(ctx, func(tx *ledger.Tx) error {
		for i, a := range stored {
			c := &cases.Case{Kind: cases.KindCVE, Ref: fmt.Sprint("case", i), State: cases.Closed, Title: a.title, Body: a.body}
			if err := tx.Save(ctx, c); err != nil {
				return err
			}
			caseOf[a.id] = c.ID
		}
		return nil
	})
}

func (b *duplicatesBench) measure(ctx context.Context, pairs [][2]account, side int, others []account) error {
	dir, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l, err := ledger.OpenSQLite(ctx, filepath.Join(dir, "ledger.db"), time.Now)
	if err != nil {
		return err
	}
	defer l.Close()
	caseOf, err := b.fill(ctx, l, pairs, side, others)
	if err != nil {
		return err
	}
	var first, listed, called, miscalled int
	var times []time.Duration
	for _, pair := range pairs {
		sought := pair[1-side]
		if isHeldOut(sought.id) != b.heldOut || (b.sample > 0 && len(times) == b.sample) {
			continue
		}
		start := time.Now()
		matches, err := similar.Find(ctx, l, similar.Subject{Title: sought.title, Body: sought.body})
		if err != nil {
			return err
		}
		times = append(times, time.Since(start))
		for i, m := range matches[:min(3, len(matches))] {
			right := m.Case.ID == caseOf[sought.id]
			first, listed = first+oneIf(right && i == 0), listed+oneIf(right)
			called, miscalled = called+oneIf(right && m.Duplicate), miscalled+oneIf(!right && m.Duplicate)
		}
	}
	if len(times) == 0 {
		return errors.New("no pairs: give OSV records and the CVE records that they name")
	}
	slices.Sort(times)
	fmt.Fprintf(b.out, "%d pairs, %d cases; in the top 3: %d (%.1f%%); first: %d; called a likely duplicate: %d rightly, %d wrongly; median %v, slowest %v\n",
		len(times), b.size, listed, 100*float64(listed)/float64(len(times)), first, called, miscalled,
		times[len(times)/2].Round(100*time.Microsecond), times[len(times)-1].Round(time.Millisecond))
	return nil
}

func isHeldOut(id string) bool {
	hash := fnv.New32a()
	hash.Write([]byte(id))
	return hash.Sum32()%3 != 0
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
