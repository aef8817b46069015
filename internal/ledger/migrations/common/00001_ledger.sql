-- Times are milliseconds since 1970. A doc is the JSON form of its Go type, and
-- the columns beside it repeat what queries need. Writers take turns, so a new
-- id is the greatest so far plus one.

-- +goose Up
CREATE TABLE cases (
    id          INTEGER PRIMARY KEY,
    kind        TEXT NOT NULL,
    -- The sort key of the inbox (see place.go); NULL once merged into another.
    place       BIGINT,
    merged_into INTEGER REFERENCES cases (id),
    owner       TEXT,
    wake_at     BIGINT,
    doc         TEXT NOT NULL
);
CREATE UNIQUE INDEX cases_by_place ON cases (place);
CREATE INDEX cases_by_kind ON cases (kind, place);
CREATE INDEX cases_by_owner ON cases (owner, place) WHERE owner IS NOT NULL;
CREATE INDEX cases_by_wake ON cases (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX cases_by_merge ON cases (merged_into) WHERE merged_into IS NOT NULL;

-- Refs and aliases, in lower case.
CREATE TABLE names (
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    case_id INTEGER NOT NULL REFERENCES cases (id),
    PRIMARY KEY (name, kind)
);
CREATE INDEX names_by_case ON names (case_id);

CREATE TABLE tallies (
    kind         TEXT NOT NULL,
    state        TEXT NOT NULL,
    confidential INTEGER NOT NULL,
    cases        INTEGER NOT NULL,
    PRIMARY KEY (kind, state, confidential)
);

CREATE TABLE events (
    id      INTEGER PRIMARY KEY,
    case_id INTEGER NOT NULL REFERENCES cases (id),
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    type    TEXT NOT NULL,
    text    TEXT NOT NULL,
    state   TEXT NOT NULL
);
CREATE INDEX events_by_case ON events (case_id);

-- The newest copy of each feed record behind a CVE case.
CREATE TABLE records (
    case_id INTEGER NOT NULL REFERENCES cases (id),
    format  TEXT NOT NULL,
    name    TEXT NOT NULL,
    digest  BIGINT NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (case_id, format, name)
);

CREATE TABLE effects (
    id      INTEGER PRIMARY KEY,
    key     TEXT NOT NULL UNIQUE,
    case_id INTEGER REFERENCES cases (id),
    state   TEXT NOT NULL,
    doc     TEXT NOT NULL
);
CREATE INDEX effects_by_case ON effects (case_id);
CREATE INDEX effects_by_state ON effects (state);

-- Small facts that a job keeps between passes, such as a source's cursor.
CREATE TABLE marks (
    topic TEXT NOT NULL,
    name  TEXT NOT NULL,
    doc   TEXT NOT NULL,
    PRIMARY KEY (topic, name)
);
