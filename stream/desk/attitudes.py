"""Whether a source's own words can stand for its claim."""

from sqlite3 import Connection

from rumourwatch.inference.claims.features import Attitude
from rumourwatch.stream.triage.evidence import most_doubting


def attitude_of(db: Connection, conversation_id: str | None) -> Attitude:
    """Say what a source does with its claim, or with that of a match that nobody has dismissed."""
    rows = db.execute(
        """SELECT attitude FROM conversations WHERE id = ?1
           UNION SELECT json_extract(m.record, '$.attitude') FROM conversations c
           JOIN matches m USING (claim_id) LEFT JOIN match_reviews USING (claim_id, factcheck_id)
           WHERE c.id = ?1 AND json_extract(m.record, '$.conversation_id') = ?1
           AND confirmed IS NOT 0""",
        (conversation_id,),
    )
    return most_doubting(attitude for [attitude] in rows)
