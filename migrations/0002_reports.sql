-- What the account of a run needs beside its status, so that a stored run is told as a live one is.
-- Runs from before this migration have none of it.

-- The signal that ended the shell.
ALTER TABLE runs ADD COLUMN signal INTEGER;
-- The disk would not take the end of the output.
ALTER TABLE runs ADD COLUMN disk_was_full INTEGER NOT NULL DEFAULT 0;
-- A JSON object with the timeout, the PATH and the like. They only explain failures, so a success has none.
ALTER TABLE runs ADD COLUMN conditions TEXT;

-- Which bytes of the chunk came from stderr, if the run told its streams apart: pairs of little-endian
-- 32-bit numbers, a start within the chunk and a length.
ALTER TABLE chunks ADD COLUMN stderr BLOB;
