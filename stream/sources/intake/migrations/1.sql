-- Times are in seconds since the epoch.
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    has_replies INTEGER NOT NULL DEFAULT 0,
    active_at REAL NOT NULL,
    visited_at REAL,
    due_at REAL
) WITHOUT ROWID;
CREATE INDEX due ON conversations (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX due_with_replies ON conversations (due_at) WHERE due_at IS NOT NULL AND has_replies;

-- No text is kept here. A row outlives its conversation, so that a late deletion is passed on.
CREATE TABLE posts (
    id TEXT PRIMARY KEY,
    conversation_id TEXT,
    is_deleted INTEGER NOT NULL DEFAULT 0,
    digest INTEGER,
    edited_at REAL,
    author_id TEXT,
    first_id TEXT,
    seen_at REAL NOT NULL
) WITHOUT ROWID;
CREATE INDEX of_conversation ON posts (conversation_id);
CREATE INDEX of_author ON posts (author_id) WHERE author_id IS NOT NULL;

-- Replies that name only a parent, which has not been seen.
CREATE TABLE waiting (
    id TEXT NOT NULL,
    parent_id TEXT NOT NULL,
    sighting BLOB NOT NULL,
    file TEXT NOT NULL,
    line INTEGER,
    since REAL NOT NULL
);
CREATE INDEX for_parent ON waiting (parent_id);
CREATE INDEX waiting_id ON waiting (id);

-- Without Kafka: the records of the state topic.
CREATE TABLE state (key BLOB PRIMARY KEY, value BLOB NOT NULL);
