-- Each user's two lists: searches and activity. A repeat of an entry moves it up. "at" is in Unix microseconds.
CREATE TABLE marquee_history (
    user_id   TEXT NOT NULL,
    list      TEXT NOT NULL,
    entry     TEXT NOT NULL,
    at        BIGINT NOT NULL,
    kind      TEXT NOT NULL,
    term      TEXT NOT NULL,
    notice_id BIGINT NOT NULL,
    revision  BIGINT NOT NULL,
    PRIMARY KEY (user_id, list, entry)
);
CREATE INDEX marquee_history_revision ON marquee_history (revision);
CREATE INDEX marquee_history_at ON marquee_history (at);

-- What each user has deleted, so that an event which was on its way does not bring it back. An empty
-- entry stands for the whole list. An entry holds a keyed hash of a term, not the term.
CREATE TABLE marquee_history_deletions (
    user_id    TEXT NOT NULL REFERENCES marquee_users ON DELETE CASCADE,
    list       TEXT NOT NULL,
    entry      TEXT NOT NULL,
    generation BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    PRIMARY KEY (user_id, list, entry)
);
CREATE INDEX marquee_history_deletions_at ON marquee_history_deletions (at);
