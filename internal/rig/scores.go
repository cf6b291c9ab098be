package rig

import "fmt"

// FillLeaderboard returns the PostgreSQL statements that give an empty board the members m1, m2 and
// so on, with many equal scores. Sending a million through the API would take a quarter of an hour.
func FillLeaderboard(name string, members int) string {
	return fmt.Sprintf(`UPDATE marquee_leaderboards SET version = version + %[2]d WHERE name = '%[1]s';
		INSERT INTO marquee_scores (board_id, period, member, name, demerit, reached, removed, version)
		SELECT id, '', 'm' || n, 'Member ' || n, -(n * 7919::bigint %% 5003), version - n + 1, FALSE, version - n + 1
		FROM marquee_leaderboards, generate_series(1, %[2]d) AS n WHERE name = '%[1]s';
		ANALYZE marquee_scores`, name, members)
}
