package web

import (
	"context"

	"docket/internal/cases"
)

func (f form) effect() (id cases.EffectID, err error) {
	err = id.UnmarshalText([]byte(f.Get("effect")))
	return id, err
}

func (s *Server) sendEffects(ctx context.Context, f form) (flash, error) {
	id, err := f.effect()
	if err != nil {
		return flash{}, err
	}
	tried, err := s.desk.Release(ctx, f.who, []cases.EffectID{id})
	return withEffects(flash{Text: id.String() + " · approved"}, tried), err
}

func (s *Server) discardEffects(ctx context.Context, f form) (flash, error) {
	id, err := f.effect()
	if err != nil {
		return flash{}, err
	}
	_, err = s.desk.Discard(ctx, f.who, []cases.EffectID{id})
	return flash{Text: id.String() + " · discarded"}, err
}
