package web_test

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/internal/cases"
)

var screenshots = flag.String("screenshots", "", "save a picture of every page in this `folder`")

// TestInChromium runs every flow in one browser, one after the other.
func TestInChromium(t *testing.T) {
	t.Parallel()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.NoDefaultBrowserCheck,
		chromedp.WSURLReadTimeout(time.Minute), chromedp.WindowSize(1280, 800),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, name := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}

	for _, flow := range []struct {
		name string
		run  func(*tab)
	}{
		{"sign in and out", signInAndOut},
		{"search", search},
		{"decide in the inbox", decideInTheInbox},
		{"decide case after case", decideCaseAfterCase},
		{"bulk", decideInBulk},
		{"edit and approve", editAndApprove},
		{"hostile text", showHostileText},
		{"every page", showEveryPage},
	} {
		t.Run(flow.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(ctx, 4*time.Minute)
			defer cancel()
			b := &tab{site: newSite(t, sampleSettings, nil), ctx: ctx}
			defer b.watchConsole()()
			flow.run(b)
		})
	}
}

// A tab is the browser on one site.
type tab struct {
	*site
	ctx context.Context
}

// watchConsole fails the test on any script error or breach of the content
// security policy, until the returned function is called.
func (b *tab) watchConsole() (stop func()) {
	ctx, cancel := context.WithCancel(b.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				b.t.Errorf("the console says: %s", message)
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (b *tab) act(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, steps...))
}

// load takes steps that end on a new page.
func (b *tab) load(status int, steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	b.check(err)
	if int(response.Status) != status {
		b.t.Fatalf("%s gave %d, want %d: %s", response.URL, response.Status, status, b.text("[role=alert]"))
	}
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.load(http.StatusOK, chromedp.Navigate(b.url+path))
	b.act(chromedp.WaitNotPresent(chromedp.CSS("#brief [role=status]")))
}

func (b *tab) enter() {
	b.t.Helper()
	b.load(http.StatusOK, chromedp.Navigate(b.link("maintainer", cases.Admin, true)))
}

// typing sends each character with its key, as a keyboard does. chromedp sends it
// apart, and then a script that takes the key cannot keep it from being typed.
func typing(keys string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down, up := events[0], events[len(events)-1]
			down.Text = events[1].Text
			for _, event := range []*input.DispatchKeyEventParams{down, up} {
				if _, err := cdp.Call(ctx, target, input.DispatchKeyEvent, *event); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// press types keys that stay on the page, and submit keys that end on another.
func (b *tab) press(keys string) {
	b.t.Helper()
	b.act(typing(keys))
}

func (b *tab) submit(keys string) {
	b.t.Helper()
	b.load(http.StatusOK, typing(keys))
}

func (b *tab) evaluate(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.check(err)
	return value
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|")`, selector))
}

func (b *tab) wantText(selector, want string) {
	b.t.Helper()
	if got := b.text(selector); !strings.Contains(got, want) {
		b.t.Fatalf("%s has %q, want %q", selector, got, want)
	}
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func signInAndOut(b *tab) {
	b.load(http.StatusUnauthorized, chromedp.Navigate(b.url+"/overview"))
	b.wantText("h1", "Sign in")
	if radius := b.evaluate(`getComputedStyle(document.querySelector("main")).borderRadius`); radius == "0px" {
		b.t.Error("the sign-in page has no style")
	}
	link := b.link("maintainer", cases.Triager, false)
	b.load(http.StatusOK, chromedp.Navigate(link))
	b.wantText(".empty", "No cases yet")
	if cookies := b.evaluate("document.cookie + location.search"); cookies != "" {
		b.t.Errorf("a script can read %q", cookies)
	}
	b.load(http.StatusUnauthorized, click(".person button"))
	b.load(http.StatusUnauthorized, chromedp.Navigate(link))
	b.wantText("[role=alert]", "works once")
}

func search(b *tab) {
	b.addFlaws(60)
	b.add(flaw(900, 5, 22, "Lantern leaves its folder", "It allows path traversal."))
	b.enter()
	b.submit("]")
	b.wantText(".pager", "51–61 of 61")
	b.submit("/number7" + kb.Enter)
	b.wantText(".row mark", "number7")
	b.wantText(".pager", "1–1 of 1")
	if query := b.evaluate("location.search"); query != "?q=number7" {
		b.t.Errorf("the address ends in %q", query)
	}
	b.load(http.StatusOK, click(`.examples a[href*="traversal"]`))
	b.wantText(".rows", "Lantern")
	b.press("?")
	b.wantText(":popover-open", "Next and previous case")
	b.press(kb.Escape)
	b.submit("go")
	b.wantText("h1", "Overview")
}

func decideInTheInbox(b *tab) {
	refs := b.addFlaws(4)
	b.enter()
	b.press("jjjk")
	b.wantText(".current", refs[1])
	b.submit("i")
	b.wantState(cases.Waiting, refs[1])
	b.wantText(".current", refs[2])

	// A question that is cancelled leaves nothing selected.
	b.press("d" + kb.Escape + "j")
	b.submit("oit is not ours" + kb.Enter)
	b.wantState(cases.Open, refs[2])
	if d := b.file(refs[3]).Decision; d == nil || d.Disposition.Clause != "it is not ours" || d.By != "maintainer" {
		b.t.Errorf("the decision is %+v", d)
	}
	b.submit("u")
	b.wantState(cases.Open, refs[3])
	b.wantState(cases.Waiting, refs[1])
}

func decideCaseAfterCase(b *tab) {
	refs := b.addFlaws(3)
	b.enter()
	b.submit("j" + kb.Enter)
	b.wantText(".text mark", "shell")
	b.submit("d2w" + kb.Enter)
	b.wantState(cases.Deferred, refs[0])
	b.wantText(".title", refs[1])
	b.submit("u")
	b.wantState(cases.Open, refs[0])
	b.wantText(".title", refs[0])
	b.submit("j")

	b.press("cfirst, a note: indeed")
	b.load(http.StatusOK, chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.wantText(".log .note", "first, a note: indeed")
	b.wantState(cases.Open, refs[1])

	b.must(b.desk.Assign(b.ctx, operator, refs[1:2], "me"))
	b.load(http.StatusConflict, typing("f"))
	b.wantText("[role=alert]", "has changed since you opened it")
	b.submit("f")
	b.submit("A")
	b.wantState(cases.Closed, refs[1])
	b.wantState(cases.Waiting, refs[2])
	b.wantText("h1", "Inbox")
}

func decideInBulk(b *tab) {
	refs := b.addFlaws(5)
	b.enter()
	b.press("jxjjx")
	b.act(click(`[data-case="D-5"] input`))
	b.wantText("[data-selected]", "3 selected")
	b.act(click(`[data-key="v"]`))
	b.submit("made up" + kb.Enter)
	b.wantText(".toast", "3 cases · invalid: made up")
	b.wantState(cases.Closed, refs[0], refs[2], refs[4])
	b.wantState(cases.Open, refs[1], refs[3])
	b.load(http.StatusOK, click(".toast button"))
	b.submit("Xf")
	b.wantState(cases.Closed, refs...)
	b.wantText(".empty", "Nothing needs you")
}

func editAndApprove(b *tab) {
	repo, ref := b.addIssue("It crashes", "On start.", "Which version is this?")
	b.enter()
	b.submit("j" + kb.Enter)
	b.press("e" + kb.End + kb.Enter + "And which system?")
	if comments := repo.Comments(1); len(comments) > 0 {
		b.t.Fatalf("sent before approval: %v", comments)
	}
	b.load(http.StatusOK, click("#step button"))
	b.wantText(".toast", "approved · 1 sent")
	if comments := repo.Comments(1); len(comments) != 1 || !strings.HasPrefix(comments[0].Body, "Which version is this?\nAnd which system?") {
		b.t.Errorf("GitHub has %+v", comments)
	}
	if by := b.file(ref).Effects[0].ApprovedBy; by != "maintainer" {
		b.t.Errorf("approved by %q", by)
	}
}

func showHostileText(b *tab) {
	pages := b.addHostile()
	b.enter()
	for _, page := range pages {
		b.open(page)
		b.wantText("body", "<img src=x")
		if found := b.evaluate(`document.querySelectorAll("img, iframe, body script, [onerror], [onfocus], [href^=javascript]").length + ":" + window.owned`); found != "0:undefined" {
			b.t.Errorf("%s: hostile text took effect (%s)", page, found)
		}
	}
}

// faults finds what makes a page hard to use on a phone or with a screen reader.
const faults = `[
	document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
	document.querySelectorAll("h1").length !== 1 && "it needs exactly one h1",
	...[...document.querySelectorAll("a, button, textarea, select, input:not([type=hidden])")]
		.filter((e) => !(e.labels?.length || e.ariaLabel || e.hasAttribute("aria-labelledby") || (e.matches("a, button") && e.textContent.trim())))
		.map((e) => "unnamed: " + e.outerHTML),
	...[...document.querySelectorAll("[id]")].filter((e) => document.getElementById(e.id) !== e).map((e) => "id twice: " + e.id),
].filter(Boolean).join("\n")`

func showEveryPage(b *tab) {
	b.furnish()
	b.load(http.StatusUnauthorized, chromedp.Navigate(b.url))
	b.inspect("signin")
	b.enter()
	for _, page := range samplePages() {
		b.open(page[1])
		b.inspect(page[0])
	}
	b.open("/")
	b.press("jo")
	b.inspect("question")
	b.submit("it is not ours" + kb.Enter)
	b.inspect("decided")
	b.press("?")
	b.inspect("keys")
	for _, dialog := range [][2]string{{"justify", "/cases/D-2"}, {"amend", "/cases/GHSA-8888-9999-cccc"}, {"export", "/"}} {
		b.open(dialog[1])
		b.act(click("[popovertarget=" + dialog[0] + "]:not([popovertargetaction])"))
		b.inspect(dialog[0])
	}
	b.load(http.StatusNotFound, chromedp.Navigate(b.url+"/cases/D-9999"))
	b.inspect("problem")
}

// inspect looks at the page on a phone and on a desktop.
func (b *tab) inspect(name string) {
	for _, width := range []int64{390, 1360} {
		b.act(chromedp.EmulateViewport(width, 820))
		if found := b.evaluate(faults); found != "" {
			b.t.Errorf("%s at %d pixels: %s", name, width, found)
		}
		if *screenshots == "" {
			continue
		}
		for _, scheme := range []string{"dark", "light"} {
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			})
			b.check(err)
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			b.check(err)
			b.check(os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), picture, 0o600))
		}
	}
}
