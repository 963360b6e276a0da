-- The highest number that masking put into the run's command or output, which tells its marks from text that only
-- looks like one. Runs from before this migration have unnumbered marks.
ALTER TABLE runs ADD COLUMN marks INTEGER NOT NULL DEFAULT 0;
