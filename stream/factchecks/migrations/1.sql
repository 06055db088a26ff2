CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- A removed fact-check keeps its row with no record, so that a running monitor learns of it.
CREATE TABLE factchecks (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, -- Rises at each change.
    id TEXT NOT NULL UNIQUE,
    derived_id TEXT, -- Of a removed one, the id under which a feed would bring it back.
    page TEXT, -- Its address, in one spelling.
    record BLOB
);
CREATE INDEX factchecks_by_page ON factchecks (page) WHERE page NOT NULL;

-- The fact-checks that each table or list has held, so that an edited row replaces its earlier self.
CREATE TABLE file_rows (file TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (file, id)) WITHOUT ROWID;

-- Addresses that are read again and again. Times are Unix times.
CREATE TABLE feeds (
    url TEXT PRIMARY KEY,
    hours REAL NOT NULL,
    layout TEXT NOT NULL, -- As JSON, how to read a table.
    due REAL NOT NULL,
    read_at REAL,
    error TEXT -- Why the last try failed.
);

-- A cache. `version` names the encoder and the method that made each.
CREATE TABLE fingerprints (
    serial INTEGER NOT NULL REFERENCES factchecks ON DELETE CASCADE,
    version TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    PRIMARY KEY (version, serial)
);
CREATE INDEX fingerprints_by_serial ON fingerprints (serial);
