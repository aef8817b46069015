-- +goose Up

-- The webhook deliveries that were accepted lately, by the hash of the payload
-- and the hash of the id.
CREATE TABLE receipts (
    payload  TEXT PRIMARY KEY,
    delivery TEXT UNIQUE,
    at       BIGINT NOT NULL
);
CREATE INDEX receipts_by_time ON receipts (at);

-- The redacted events of those deliveries, until they have reached their cases.
CREATE TABLE arrivals (
    id    INTEGER PRIMARY KEY,
    event TEXT NOT NULL,
    doc   TEXT NOT NULL
);

-- How much of each cap on deliveries is used.
CREATE TABLE windows (
    name    TEXT PRIMARY KEY,
    ends_at BIGINT NOT NULL,
    used    INTEGER NOT NULL
);
