-- Format 3: matches to fact-checks, verdicts in the library, and search by meaning.

-- The fact-checks of each claim's latest alert, the best first.
CREATE TABLE matches (
    claim_id TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    factcheck_id TEXT NOT NULL,
    record TEXT NOT NULL,
    UNIQUE (claim_id, factcheck_id)
);

-- People's word on them. `record` is the match as it then was, since alerts drop a dismissed one.
CREATE TABLE match_reviews (
    claim_id TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    factcheck_id TEXT NOT NULL,
    record TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    who TEXT NOT NULL,
    UNIQUE (claim_id, factcheck_id)
);

-- What each library was last given for a claim. The last two are NULL until it is known to have it.
CREATE TABLE library_entries (
    claim_id TEXT NOT NULL,
    library TEXT NOT NULL,
    verdict_id TEXT,
    digest TEXT,
    PRIMARY KEY (claim_id, library)
) WITHOUT ROWID;

-- A cache of the matcher's work on claims. `digest` is of its version and the text.
CREATE TABLE fingerprints (
    claim_id TEXT NOT NULL REFERENCES claims ON DELETE CASCADE,
    digest TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    UNIQUE (claim_id, digest)
);

-- Each claim, in the order in which its words or its verdict may last have changed.
CREATE TABLE claim_changes (serial INTEGER PRIMARY KEY AUTOINCREMENT, claim_id TEXT NOT NULL UNIQUE);
INSERT INTO claim_changes (claim_id) SELECT id FROM claims ORDER BY changed_at;
-- Not REPLACE, which an upsert that fires a trigger would override.
CREATE TRIGGER only_the_last_change BEFORE INSERT ON claim_changes
BEGIN DELETE FROM claim_changes WHERE claim_id = new.claim_id; END;
-- Every alert, verdict, merge and split ends by setting this column.
CREATE TRIGGER claim_changed AFTER UPDATE OF verdict_id ON claims
BEGIN INSERT INTO claim_changes (claim_id) VALUES (new.id); END;
CREATE TRIGGER claim_dropped AFTER DELETE ON claims
BEGIN INSERT INTO claim_changes (claim_id) VALUES (old.id); END;
CREATE TRIGGER conversation_moved AFTER UPDATE OF claim_id ON conversations
WHEN old.claim_id != new.claim_id
BEGIN
    INSERT INTO claim_changes (claim_id) VALUES (old.claim_id);
    DELETE FROM fingerprints WHERE claim_id = old.claim_id;
END;
CREATE TRIGGER source_came AFTER INSERT ON posts WHEN new.parent_id IS NULL
BEGIN
    INSERT INTO claim_changes (claim_id)
    SELECT claim_id FROM conversations WHERE id = new.conversation_id;
END;
-- Only a source has `words`, and its deletion empties them.
CREATE TRIGGER source_changed AFTER UPDATE OF words ON posts WHEN old.words != new.words
BEGIN
    INSERT INTO claim_changes (claim_id)
    SELECT claim_id FROM conversations WHERE id = new.conversation_id
    UNION SELECT claim_id FROM verdicts WHERE conversation_id = new.conversation_id;
    DELETE FROM fingerprints WHERE claim_id IN (
        SELECT claim_id FROM conversations WHERE id = new.conversation_id
        UNION SELECT claim_id FROM verdicts WHERE conversation_id = new.conversation_id
    );
END;

-- A suggestion that rests only on a shared story says nothing of a claim's truth.
UPDATE claims SET suggestion = NULL WHERE id IN (
    SELECT claim_id FROM alerts WHERE json_extract(message, '$.suggestion.likeness') < 0.4
);
UPDATE alerts SET message = json_set(message, '$.suggestion', NULL)
WHERE json_extract(message, '$.suggestion.likeness') < 0.4;
