-- Finished runs. `id` is the execution id as a number, so the table is in order of start.
-- Times are milliseconds since the epoch.
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    status      TEXT NOT NULL,
    exit_code   INTEGER,
    started_at  INTEGER NOT NULL,
    ended_at    INTEGER,
    -- What the command wrote, including any middle that the size cap dropped.
    bytes       INTEGER NOT NULL,
    lines       INTEGER NOT NULL,
    -- Roughly what deleting the run frees.
    weight      INTEGER NOT NULL,
    directory   TEXT NOT NULL,
    shell       TEXT NOT NULL,
    session     TEXT NOT NULL,
    reason      TEXT,
    -- A JSON array of the exit codes of the last pipeline.
    stages      TEXT NOT NULL,
    command     TEXT NOT NULL
) STRICT;

-- An index ends in the row id, so each of these also gives one folder's or status's runs in order.
CREATE INDEX runs_by_directory ON runs (directory);
CREATE INDEX runs_by_status ON runs (status);

-- Output, as zstd frames. A jump in `offset` is a part that was dropped.
CREATE TABLE chunks (
    run         INTEGER NOT NULL,
    offset      INTEGER NOT NULL,
    first_line  INTEGER NOT NULL,
    data        BLOB NOT NULL
) STRICT;

-- Holds `first_line`, so that finding a line reads no data.
CREATE UNIQUE INDEX chunks_in_order ON chunks (run, offset, first_line);

-- What agents were sent about a run. A row can come before its run has finished.
CREATE TABLE savings (
    run           INTEGER PRIMARY KEY,
    raw_bytes     INTEGER NOT NULL,
    shown_bytes   INTEGER NOT NULL,
    fetched_bytes INTEGER NOT NULL
) STRICT;

-- The reply to the call that started the run. Apart from `savings`, so that sums stay quick.
CREATE TABLE replies (
    run   INTEGER PRIMARY KEY,
    text  TEXT NOT NULL
) STRICT;

-- Trigrams find any text of three characters or more. The row id is the run's.
CREATE VIRTUAL TABLE search USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram');

-- Ids of removed runs, to tell them from ids that never were.
CREATE TABLE removed (id INTEGER PRIMARY KEY) STRICT;

CREATE TABLE login_paths (
    key          TEXT PRIMARY KEY,
    fingerprint  TEXT NOT NULL,
    path         TEXT NOT NULL,
    source       TEXT NOT NULL,
    detected_at  INTEGER NOT NULL
) STRICT;
