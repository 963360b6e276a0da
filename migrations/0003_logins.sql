-- What a user's shell has beside its PATH. Both are JSON objects, and neither holds a secret.

-- Its exported variables.
ALTER TABLE login_paths ADD COLUMN variables TEXT NOT NULL DEFAULT '{}';
-- The names of its aliases and functions.
ALTER TABLE login_paths ADD COLUMN definitions TEXT NOT NULL DEFAULT '{}';

-- Each shell is asked again, since the answers so far hold only a PATH.
UPDATE login_paths SET fingerprint = '';
