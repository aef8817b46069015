package feed

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"sync"

	"docket/internal/vuln"
)

const (
	// A job is handed on when it has this many items or bytes.
	jobItems = 250
	jobBytes = 1 << 20
	// A batch is yielded when it has this many entries, or came from this many
	// bytes of records.
	batchEntries = 1000
	batchBytes   = 32 << 20
	// More decoders than this would wait for the one goroutine that feeds them.
	maxDecoders = 4
	// jobsAhead bounds how far reading runs ahead of the caller.
	jobsAhead = 12
)

// A place is where something stands in a feed.
type place struct {
	file string
	line int // from 1; 0 for the file as a whole
	nth  int // the position in a list, from 1; 0 outside a list
}

// problem describes a fault at the place, in the record with that id if known.
func (p place) problem(id string, cause error) vuln.Problem {
	where := p.file
	if p.line > 0 {
		where += fmt.Sprintf(":%d", p.line)
	}
	if p.nth > 0 {
		where += fmt.Sprintf(", record %d", p.nth)
	}
	if id != "" {
		where += " (" + id + ")"
	}
	return vuln.Problem{Where: where, Cause: cause.Error()}
}

// An item is a record that is still JSON, or a problem found in its stead.
type item struct {
	at      place
	end     int // where the JSON ends in the job's text
	problem *vuln.Problem
}

// A job is a run of items on its way through the pipeline.
type job struct {
	text    []byte
	items   []item
	batch   vuln.Batch
	decoded chan struct{} // closed when batch is complete
}

func (j *job) size() int { return len(j.items) + len(j.batch.Forecasts) }

func (j *job) decode(textOnly bool) {
	defer close(j.decoded)
	start := 0
	for _, it := range j.items {
		if it.problem != nil {
			j.batch.Problems = append(j.batch.Problems, *it.problem)
			continue
		}
		decodeInto(&j.batch, it.at, j.text[start:it.end], textOnly)
		start = it.end
	}
}

// A queue packs what a reader finds into jobs, and hands each to the decoders
// and, in order, to the collector.
type queue struct {
	ctx                context.Context
	undecoded, ordered chan *job
	spare              chan []byte // the text of finished jobs, for reuse
	open               job
	done, total        int64
}

// record queues a copy of text, less the spans in omit.
func (q *queue) record(at place, text []byte, omit []span) {
	from := 0
	for _, s := range omit {
		q.open.text = append(q.open.text, text[from:s.start]...)
		from = s.end
	}
	q.open.text = append(q.open.text, text[from:]...)
	q.open.items = append(q.open.items, item{at: at, end: len(q.open.text)})
	q.flushIfFull()
}

func (q *queue) problem(at place, id string, cause error) {
	p := at.problem(id, cause)
	q.open.items = append(q.open.items, item{problem: &p})
	q.flushIfFull()
}

func (q *queue) forecast(f vuln.EPSS) {
	q.open.batch.Forecasts = append(q.open.batch.Forecasts, f)
	q.flushIfFull()
}

func (q *queue) flushIfFull() {
	if q.open.size() >= jobItems || len(q.open.text) >= jobBytes {
		q.flush()
	}
}

func (q *queue) flush() {
	j := q.open
	j.decoded = make(chan struct{})
	j.batch.Done, j.batch.Total = q.done, q.total
	if q.total > 0 {
		j.batch.Done = min(q.done, q.total) // a file may grow while it is read
	}
	q.open = job{items: make([]item, 0, len(j.items))}
	select {
	case q.open.text = <-q.spare:
	default:
	}
	select {
	case q.ordered <- &j:
		q.undecoded <- &j
	case <-q.ctx.Done():
	}
}

func (q *queue) recycle(j *job) {
	select {
	case q.spare <- j.text[:0]:
	default:
	}
}

// run yields what read finds. No goroutine outlives the loop over the sequence.
func run(ctx context.Context, name string, cfg config, read func(*reader) error) iter.Seq2[vuln.Batch, error] {
	return func(yield func(vuln.Batch, error) bool) {
		var workers sync.WaitGroup
		defer workers.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		q := &queue{
			ctx:       ctx,
			undecoded: make(chan *job, jobsAhead),
			ordered:   make(chan *job, jobsAhead),
			spare:     make(chan []byte, jobsAhead),
		}
		var readErr error
		workers.Go(func() {
			defer close(q.ordered)
			defer close(q.undecoded)
			readErr = read(newReader(cfg, q))
			q.flush()
		})
		for range min(runtime.GOMAXPROCS(0), maxDecoders) {
			workers.Go(func() {
				for j := range q.undecoded {
					j.decode(cfg.textOnly)
				}
			})
		}

		c := collector{name: name, maxProblems: cfg.maxProblems}
		for j := range q.ordered {
			<-j.decoded
			if ctx.Err() != nil {
				break
			}
			// A full batch waits for the next entry, so that the last one is not empty.
			if c.full() && j.size() > 0 && !yield(c.take(), nil) {
				return
			}
			c.add(j)
			q.recycle(j)
		}
		if err := ctx.Err(); err != nil {
			yield(vuln.Batch{}, fmt.Errorf("read feed %s: %w", name, err))
			return
		}
		c.finish(readErr, yield)
	}
}

// A collector joins decoded jobs into batches.
type collector struct {
	name        string
	maxProblems int
	batch       vuln.Batch
	bytes       int // the size of the JSON that batch came from
	problems    int // how many the whole read has met
}

func (c *collector) add(j *job) {
	b := &c.batch
	named := min(len(j.batch.Problems), max(c.maxProblems-c.problems, 0))
	b.Records = append(b.Records, j.batch.Records...)
	b.Exploited = append(b.Exploited, j.batch.Exploited...)
	b.Forecasts = append(b.Forecasts, j.batch.Forecasts...)
	b.Problems = append(b.Problems, j.batch.Problems[:named]...)
	b.Done, b.Total = j.batch.Done, j.batch.Total
	c.problems += len(j.batch.Problems)
	c.bytes += len(j.text)
}

func (c *collector) entries() int {
	return len(c.batch.Records) + len(c.batch.Exploited) + len(c.batch.Forecasts) + len(c.batch.Problems)
}

func (c *collector) full() bool { return c.entries() >= batchEntries || c.bytes >= batchBytes }

func (c *collector) take() vuln.Batch {
	batch := c.batch
	c.batch, c.bytes = vuln.Batch{}, 0
	return batch
}

// finish yields the last batch, and then the error that ended the read, if any.
func (c *collector) finish(err error, yield func(vuln.Batch, error) bool) {
	if unnamed := c.problems - c.maxProblems; unnamed > 0 {
		cause := fmt.Errorf("%d more problems are not listed", unnamed)
		c.batch.Problems = append(c.batch.Problems, place{file: c.name}.problem("", cause))
	}
	if err == nil {
		yield(c.take(), nil)
	} else if c.entries() == 0 || yield(c.take(), nil) {
		yield(vuln.Batch{}, fmt.Errorf("read feed %s: %w", c.name, err))
	}
}
