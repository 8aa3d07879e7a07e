"""For how long each person is seen and heard."""


def times_of_people(where: str, counted: str) -> str:
    """A query for `seen`, `heard` and `who`, over the rows that meet a condition.

    A turn must also be `counted`. A moment counts once, though two of a person's rows hold it: one
    voice may have been taken for two who overlap, and a face may be on a screen as well.
    """
    return f"""SELECT total(iif(kind = 'face', fresh, 0)) AS seen,
            total(iif(kind = 'voice', fresh, 0)) AS heard, who
        FROM (
            SELECT person AS who, kind, max(0, end - max(start, coalesce(max(end) OVER (
                PARTITION BY +person, media, kind ORDER BY start
                ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ), start))) AS fresh
            FROM rows WHERE {where} AND start IS NOT NULL AND (kind = 'face' OR {counted})
        ) GROUP BY who"""
