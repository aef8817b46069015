package web

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/gitstore"
)

func TestAStudyIsKeptForAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s study[time.Time]
		madeAt := func() time.Time {
			return *s.at(t.Context(), gitstore.ID{}, func(context.Context) (*time.Time, error) { return new(time.Now()), nil }).Value
		}
		first := madeAt()
		if time.Sleep(time.Hour); !madeAt().Equal(first) {
			t.Error("it was made anew within the hour")
		}
		if time.Sleep(time.Second); madeAt().Equal(first) {
			t.Error("it was kept past the hour")
		}
	})
}
