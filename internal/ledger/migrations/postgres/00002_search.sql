-- +goose Up
-- The rowid is the case's place, named as SQLite names it. The words find the
-- candidates, and the text, with a space at each end, confirms a phrase: a
-- tsvector keeps too few positions for that.
CREATE TABLE case_search (
    rowid BIGINT PRIMARY KEY,
    words TSVECTOR NOT NULL,
    text  TEXT NOT NULL
);
-- Every search reads the whole pending list, so it is kept short. Without finer
-- statistics, the planner looks for a rare word by reading every row in order.
CREATE INDEX case_search_by_words ON case_search USING GIN (words) WITH (gin_pending_list_limit = 512);
ALTER TABLE case_search ALTER words SET STATISTICS 1000;

-- Sort as SQLite does, whatever the database's locale.
ALTER TABLE marks ALTER name TYPE TEXT COLLATE "C";
ALTER TABLE records ALTER name TYPE TEXT COLLATE "C";

-- +goose StatementBegin
CREATE FUNCTION refuse_log_edit() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN RAISE EXCEPTION 'the log is append-only'; END;
$$;
-- +goose StatementEnd

CREATE TRIGGER events_never_change BEFORE UPDATE OR DELETE OR TRUNCATE ON events
FOR EACH STATEMENT EXECUTE FUNCTION refuse_log_edit();
