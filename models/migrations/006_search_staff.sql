-- key is the same for every spacing, case and Unicode form of the term.
CREATE TABLE marquee_blocked_terms (
    key        TEXT PRIMARY KEY,
    term       TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL
);

-- Each row is a JSON array of terms that mean the same.
CREATE TABLE marquee_synonyms (
    position BIGINT PRIMARY KEY,
    terms    TEXT NOT NULL
);

-- The distinct people who searched for a term on a day, and how many of them found nothing.
CREATE TABLE marquee_search_days (
    day       TEXT NOT NULL,
    term      TEXT NOT NULL,
    spelling  TEXT NOT NULL,
    searchers BIGINT NOT NULL,
    unfound   BIGINT NOT NULL,
    PRIMARY KEY (day, term)
);
