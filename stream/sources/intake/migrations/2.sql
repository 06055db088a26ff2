-- Removals that can be undone. `Known` in index.py explains these columns.
ALTER TABLE posts ADD COLUMN visibility TEXT NOT NULL DEFAULT 'shown';
ALTER TABLE posts ADD COLUMN shown_at REAL NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN changed_at REAL NOT NULL DEFAULT 0;
ALTER TABLE posts ADD COLUMN copy BLOB;

-- The platform's last word on each cause for hiding a post or an account.
CREATE TABLE removals (
    subject TEXT NOT NULL,
    cause TEXT NOT NULL,
    at REAL NOT NULL,
    stands INTEGER NOT NULL,
    seen_at REAL NOT NULL,
    PRIMARY KEY (subject, cause)
) WITHOUT ROWID;
