-- The trigram index held only the ends of an output, and had to be rewritten whole to forget a run.
DROP TABLE search;

-- One for each chunk, and at least one for each run. A signature tells which text cannot be in its chunk, so that a
-- search reads only the others. The id is the run's times 16384 plus the chunk's number, so a scan meets runs in order.
CREATE TABLE signatures (
    id     INTEGER PRIMARY KEY,
    -- The offsets of the chunk before it and of its own, since a match may span the two.
    first  INTEGER NOT NULL,
    last   INTEGER NOT NULL,
    -- Null until it is made. Empty where the highest number has to stand for all further chunks.
    bits   BLOB
) STRICT;

CREATE INDEX signatures_to_make ON signatures (id) WHERE bits IS NULL;

INSERT INTO signatures
SELECT id, min(first), max(last), iif(count(*) > 1, x'', NULL) FROM (
    SELECT id * 16384 + min(row_number() OVER run - 1, 16383) AS id, lag(offset, 1, 0) OVER run AS first,
           coalesce(offset, 0) AS last
    FROM runs LEFT JOIN chunks ON run = id WINDOW run AS (PARTITION BY id ORDER BY offset)
) GROUP BY id;

-- Eviction counts the pages that it has freed, and takes the run that ended first.
ALTER TABLE runs DROP COLUMN weight;
CREATE INDEX runs_by_end ON runs (coalesce(ended_at, started_at));

-- Why output is missing: 0 if none is, 1 for a full disk, 2 if it had gone, 3 if it could not be read, 4 if the keeper
-- died.
ALTER TABLE runs RENAME COLUMN disk_was_full TO loss;
-- The name that the client gave.
ALTER TABLE runs ADD COLUMN client TEXT;
-- The size of the input that came with the command. The input itself is not kept.
ALTER TABLE runs ADD COLUMN stdin_bytes INTEGER;

-- What agents were sent about a run after the reply that `replies` has. `data` is a zstd frame.
CREATE TABLE later_replies (
    id       INTEGER PRIMARY KEY,
    run      INTEGER NOT NULL,
    sent_at  INTEGER NOT NULL,
    data     BLOB NOT NULL
) STRICT;

CREATE INDEX later_replies_by_run ON later_replies (run);

ALTER TABLE replies ADD COLUMN sent_at INTEGER;
