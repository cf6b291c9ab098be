-- The staff's lists of notices, and their totals, are answered from this alone. It starts with id, or
-- SQLite, which has no statistics, would prefer it for every query of live notices and then sort them.
CREATE INDEX marquee_notices_standing ON marquee_notices (id, deleted_at, status, category);

-- This finds users by how their name starts, whatever the database's collation.
CREATE INDEX marquee_users_name_start ON marquee_users (username_key text_pattern_ops);
