-- The highest number that masking put into the run's command or output, which tells its marks from text that only
-- looks like one. Runs from before this migration have unnumbered marks.
ALTER TABLE runs ADD COLUMN marks INTEGER NOT NULL DEFAULT 0;

-- A terminal ends every line in CRLF and redraws lines, so its carriage returns are read differently.
ALTER TABLE runs ADD COLUMN on_terminal INTEGER NOT NULL DEFAULT 0;

-- What was seen of the command beside its output, as JSON, if anything was.
ALTER TABLE runs ADD COLUMN trace TEXT;
