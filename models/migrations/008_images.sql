-- Uploaded images, by the SHA-256 of their content. A row never changes.
CREATE TABLE marquee_images (
    hash       TEXT PRIMARY KEY,
    media_type TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    content    BYTEA NOT NULL
);
