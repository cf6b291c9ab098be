-- The batches of each node that have been applied: every one up to "through", and those in "beyond".
CREATE TABLE marquee_batches (
    producer TEXT PRIMARY KEY,
    through  BIGINT NOT NULL,
    beyond   TEXT NOT NULL
);

-- Batches that could not be applied. They are set aside for good when "attempts" reaches the limit.
CREATE TABLE marquee_failed_batches (
    name      TEXT PRIMARY KEY,
    attempts  BIGINT NOT NULL,
    error     TEXT NOT NULL,
    failed_at TIMESTAMPTZ NOT NULL,
    payload   TEXT NOT NULL
);

CREATE TABLE marquee_notice_views (
    notice_id BIGINT PRIMARY KEY,
    views     BIGINT NOT NULL,
    revision  BIGINT NOT NULL
);
CREATE INDEX marquee_notice_views_revision ON marquee_notice_views (revision);

-- Each person's last search of a term. A person is a keyed hash; a bucket is five minutes.
CREATE TABLE marquee_searches (
    term     TEXT NOT NULL,
    person   BIGINT NOT NULL,
    spelling TEXT NOT NULL,
    bucket   BIGINT NOT NULL,
    PRIMARY KEY (term, person)
);
CREATE INDEX marquee_searches_bucket ON marquee_searches (bucket);

-- marquee_searches, counted. titled is 1 if the spelling was a phrase of a published title.
CREATE TABLE marquee_search_counts (
    term      TEXT NOT NULL,
    bucket    BIGINT NOT NULL,
    spelling  TEXT NOT NULL,
    searchers BIGINT NOT NULL,
    titled    BIGINT NOT NULL,
    revision  BIGINT NOT NULL,
    PRIMARY KEY (term, bucket, spelling)
);
CREATE INDEX marquee_search_counts_bucket ON marquee_search_counts (bucket);
CREATE INDEX marquee_search_counts_revision ON marquee_search_counts (revision);

-- The public ranking of a window as each bucket began, from which movement is told.
CREATE TABLE marquee_search_rankings (
    span   TEXT NOT NULL,
    bucket BIGINT NOT NULL,
    terms  TEXT NOT NULL,
    PRIMARY KEY (span, bucket)
);
