-- Format 2: what each verdict and each line of the audit trail was about, as it then read.

-- A source's words at the time of a decision. They go when the post does.
CREATE TABLE quotes (number INTEGER PRIMARY KEY, post INTEGER, text TEXT);
CREATE INDEX quotes_by_post ON quotes (post);
CREATE TRIGGER quotes_go_with_a_deletion AFTER UPDATE OF deleted ON posts WHEN new.deleted
BEGIN UPDATE quotes SET text = NULL WHERE post = new.number; END;
CREATE TRIGGER quotes_go_with_the_post AFTER DELETE ON posts WHEN old.parent_id IS NULL
BEGIN UPDATE quotes SET post = NULL, text = NULL WHERE post = old.number; END;

-- A verdict's `claim_id` is the claim that holds it now, after any merge or split.
ALTER TABLE verdicts ADD COLUMN conversation_id TEXT;
ALTER TABLE verdicts ADD COLUMN quote INTEGER REFERENCES quotes;
ALTER TABLE verdicts ADD COLUMN is_corrected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN has_reached_triage INTEGER NOT NULL DEFAULT 1;
CREATE INDEX verdicts_by_conversation ON verdicts (conversation_id);

-- The conversations that a claim had for the person who judged it.
CREATE TABLE judged (
    verdict_id TEXT NOT NULL REFERENCES verdicts,
    conversation_id TEXT NOT NULL,
    PRIMARY KEY (verdict_id, conversation_id)
) WITHOUT ROWID;

ALTER TABLE audit ADD COLUMN quote INTEGER REFERENCES quotes;
ALTER TABLE audit ADD COLUMN other_quote INTEGER REFERENCES quotes;
ALTER TABLE audit ADD COLUMN verdict_id TEXT;
CREATE INDEX audit_by_verdict ON audit (verdict_id) WHERE verdict_id IS NOT NULL;

-- The form behind a claim's last decision, and the answer to it, for when it is sent twice.
ALTER TABLE claims ADD COLUMN receipt TEXT;
-- The conversation on show when it was taken, which the take follows through a split.
ALTER TABLE claims ADD COLUMN taken_on TEXT;
CREATE INDEX merged_claims ON claims (merged_into) WHERE merged_into IS NOT NULL;

-- A hidden post may come back. These are infinite for never, and for a removal that is for good.
ALTER TABLE posts ADD COLUMN removed_at REAL NOT NULL DEFAULT -9e999;
ALTER TABLE posts ADD COLUMN restored_at REAL NOT NULL DEFAULT -9e999;
UPDATE posts SET removed_at = 9e999 WHERE deleted;

-- A claim's figures are counted from its posts.
CREATE INDEX live_posts ON posts (conversation_id, deleted) WHERE NOT deleted;
CREATE INDEX denials ON posts (conversation_id)
WHERE NOT deleted AND json_extract(moments, '$[#-1].stance') = 'deny';
CREATE INDEX quoting_sources ON posts (json_extract(record, '$.quoted_id'))
WHERE parent_id IS NULL;

-- Format 1 kept no words, so those of each claim's lead and each judged source are taken today.
CREATE TEMP TABLE first_sources AS
SELECT c.id, c.claim_id, c.checked, c.attitude, p.number, json_extract(p.record, '$.text') AS text
FROM conversations c JOIN posts p ON p.number = (
    SELECT number FROM (
        SELECT number, id != conversation_id AS is_other, created_at, id FROM posts
        WHERE conversation_id = c.id AND parent_id IS NULL
    ) ORDER BY is_other, created_at, id
);
CREATE INDEX temp.first_sources_by_id ON first_sources (id);
UPDATE verdicts SET conversation_id = json_extract(record, '$.conversation_id');
INSERT INTO quotes SELECT number, number, text FROM first_sources WHERE id IN (
    SELECT conversation_id FROM verdicts
    UNION SELECT lead FROM claims
    WHERE id IN (SELECT claim_id FROM audit UNION SELECT other_claim_id FROM audit)
);
DROP TRIGGER audit_is_never_changed;
UPDATE audit SET
    quote = (SELECT s.number FROM claims JOIN first_sources s ON s.id = lead
             WHERE claims.id = audit.claim_id),
    other_quote = (SELECT s.number FROM claims JOIN first_sources s ON s.id = lead
                   WHERE claims.id = audit.other_claim_id);
CREATE TRIGGER audit_is_never_changed BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit trail is never changed'); END;

-- It left a verdict on the claim that was merged away, where no page showed it.
UPDATE verdicts SET is_corrected = EXISTS (
    SELECT 1 FROM verdicts later WHERE later.claim_id = verdicts.claim_id
    AND later.given_at > verdicts.given_at AND later.finding != verdicts.finding
), has_reached_triage = NOT EXISTS (
    SELECT 1 FROM claims WHERE claims.id = verdicts.claim_id
    AND verdict_id = verdicts.id AND known_verdict IS NOT verdict_id
);
CREATE TEMP TABLE merged_verdicts AS
SELECT conversation_id, max(at) AS merged_at FROM verdicts JOIN audit USING (claim_id)
WHERE action = 'merged' GROUP BY conversation_id;
WITH RECURSIVE holders (id, holder) AS (
    SELECT id, id FROM claims WHERE merged_into IS NULL
    UNION SELECT claims.id, holder FROM claims JOIN holders ON merged_into = holders.id
)
UPDATE verdicts SET claim_id = holder FROM holders WHERE holders.id = claim_id;
UPDATE claims SET verdict_id = NULL WHERE merged_into IS NOT NULL;
UPDATE verdicts SET is_corrected = 1 WHERE finding != (
    SELECT standing.finding FROM claims JOIN verdicts standing ON standing.id = verdict_id
    WHERE claims.id = verdicts.claim_id
);
INSERT INTO judged SELECT verdict_id, c.id FROM claims
JOIN verdicts ON verdicts.id = verdict_id JOIN conversations c ON c.claim_id = claims.id
LEFT JOIN merged_verdicts m ON m.conversation_id = c.id
WHERE checked AND coalesce(merged_at < given_at, 1);
DROP TABLE merged_verdicts;
INSERT OR IGNORE INTO judged SELECT verdicts.id, s.id FROM verdicts
JOIN first_sources s ON s.id = conversation_id AND s.claim_id = verdicts.claim_id AND checked;
UPDATE verdicts SET quote = (
    SELECT number FROM first_sources s WHERE s.id = conversation_id
    AND s.claim_id = verdicts.claim_id AND checked AND attitude != 'denies'
) WHERE NOT is_corrected;
DROP TABLE first_sources;

CREATE TRIGGER verdicts_are_never_changed
BEFORE UPDATE OF id, finding, given_at, words, record, conversation_id, quote ON verdicts
BEGIN SELECT RAISE(ABORT, 'a verdict is never changed'); END;
CREATE TRIGGER verdicts_are_never_cut BEFORE DELETE ON verdicts
BEGIN SELECT RAISE(ABORT, 'a verdict is never removed'); END;
