-- Values that are chosen at first start and must stay the same, such as the secret.
CREATE TABLE marquee_settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- One row. Every write that others may have cached raises its version, as the last lock it takes.
CREATE TABLE marquee_feed (
    id      BIGINT PRIMARY KEY CHECK (id = 1),
    version BIGINT NOT NULL,
    epoch   TEXT NOT NULL
);

CREATE TABLE marquee_changes (
    topic   TEXT NOT NULL,
    key     BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (topic, key)
);
CREATE INDEX marquee_changes_version ON marquee_changes (version);

-- The nodes that a writer must wait for. expires_at is in Unix microseconds by the database's clock.
CREATE TABLE marquee_nodes (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- Gapless counters. Raising one also makes the transactions that raise it take turns.
CREATE TABLE marquee_counters (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
