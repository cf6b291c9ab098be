-- The staff's lists of notices, and their totals, are answered from this alone.
CREATE INDEX marquee_notices_standing ON marquee_notices (deleted_at, status, category);

-- This finds users by how their name starts, whatever the database's collation.
CREATE INDEX marquee_users_name_start ON marquee_users (username_key text_pattern_ops);
