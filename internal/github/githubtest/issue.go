package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"docket/internal/github"
)

// An Issue is an issue or a pull request. When one is added, its number is
// assigned and its zero fields get their natural values.
type Issue struct {
	Number      int
	Title, Body string
	// Author is a login. The empty one is a deleted account.
	Author string
	// Association, when empty, follows from the author's role.
	Association github.Association
	State       github.State
	StateReason github.StateReason
	Labels      []string
	// Locked refuses comments from those without write access.
	Locked                   bool
	Created, Updated, Closed time.Time
	// Pull makes the issue a pull request.
	Pull *Pull
}

// A Pull is what a pull request has beyond an issue.
type Pull struct {
	// Head and Base are branch names.
	Head, Base string
	// Diff also determines the head commit's id.
	Diff          string
	Draft, Merged bool
}

// A Comment is on an issue, a pull request or an advisory. When one is added,
// its id is assigned and its zero fields get their natural values.
type Comment struct {
	ID   int64
	Body string
	// Author is a login. The empty one is a deleted account.
	Author string
	// Association, when empty, follows from the author's role.
	Association      github.Association
	Created, Updated time.Time
}

// A thread is an issue with all that hangs on it.
type thread struct {
	Issue
	id       int64
	comments []Comment
	reviews  []Review
	deleted  bool
	movedTo  string // the API path of an issue that was transferred
}

func (t *thread) present() bool { return !t.deleted && t.movedTo == "" }

func (i Issue) clone() Issue {
	i.Labels = slices.Clone(i.Labels)
	if i.Pull != nil {
		i.Pull = new(*i.Pull)
	}
	return i
}

// AddIssue adds an issue or pull request, and returns it as stored.
func (r *Repo) AddIssue(issue Issue) Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.addThread(issue).clone()
}

func (r *Repo) addThread(issue Issue) *thread {
	t := &thread{Issue: issue.clone(), id: r.server.nextID()}
	t.Number = len(r.threads) + 1
	t.State = cmp.Or(t.State, github.Open)
	t.Created = cmp.Or(t.Created, t.Updated, r.server.now())
	t.Updated = cmp.Or(t.Updated, t.Created)
	if t.State == github.Closed {
		t.Closed = cmp.Or(t.Closed, t.Updated)
	}
	r.threads = append(r.threads, t)
	return t
}

func (r *Repo) thread(number int) *thread {
	if number < 1 || number > len(r.threads) || !r.threads[number-1].present() {
		panic("githubtest: there is no issue " + r.name.Ref(number))
	}
	return r.threads[number-1]
}

// Issue returns one issue or pull request.
func (r *Repo) Issue(number int) Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.thread(number).clone()
}

// Issues returns the issues and pull requests in every state, by number.
func (r *Repo) Issues() []Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	var issues []Issue
	for _, t := range filter(r.threads, (*thread).present) {
		issues = append(issues, t.clone())
	}
	return issues
}

// EditIssue changes an issue as a person would on the web, and marks it as
// updated now. The function must not call the server.
func (r *Repo) EditIssue(number int, edit func(*Issue)) {
	r.change(func() {
		t := r.thread(number)
		t.Updated = r.server.now()
		edit(&t.Issue)
		if t.State == github.Closed {
			t.Closed = cmp.Or(t.Closed, t.Updated)
		} else {
			t.Closed = time.Time{}
		}
	})
}

// DeleteIssue makes an issue answer 410.
func (r *Repo) DeleteIssue(number int) { r.change(func() { r.thread(number).deleted = true }) }

// TransferIssue moves an issue to another repository, and returns its number there.
func (r *Repo) TransferIssue(number int, to *Repo) int {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	old := r.thread(number)
	moved := to.addThread(old.Issue)
	moved.comments = old.comments
	old.movedTo = fmt.Sprintf("%s/issues/%d", to.pathByID(), moved.Number)
	return moved.Number
}

// AddComment comments on an issue or pull request, and returns the comment as stored.
func (r *Repo) AddComment(number int, comment Comment) Comment {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.thread(number).addComment(r.server.complete(comment))
}

func (s *Server) complete(comment Comment) Comment {
	comment.ID = s.nextID()
	comment.Created = cmp.Or(comment.Created, s.now())
	comment.Updated = cmp.Or(comment.Updated, comment.Created)
	return comment
}

func (t *thread) addComment(comment Comment) Comment {
	t.comments = append(t.comments, comment)
	if comment.Updated.After(t.Updated) {
		t.Updated = comment.Updated
	}
	return comment
}

// EditComment replaces the text of a comment.
func (r *Repo) EditComment(number int, id int64, body string) {
	r.change(func() {
		t := r.thread(number)
		i := slices.IndexFunc(t.comments, func(c Comment) bool { return c.ID == id })
		if i < 0 {
			panic(fmt.Sprintf("githubtest: there is no comment %d on %s", id, r.name.Ref(number)))
		}
		t.Updated = r.server.now()
		t.comments[i].Body, t.comments[i].Updated = body, t.Updated
	})
}

// Comments returns the comments on an issue or pull request, oldest first.
func (r *Repo) Comments(number int) []Comment {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return slices.Clone(r.thread(number).comments)
}
