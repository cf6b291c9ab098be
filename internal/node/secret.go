package node

import (
	"context"
	"time"

	"example.com/marquee/internal/periodic"
)

// watchSecret returns a worker that notices when the database has been replaced by another
// installation's. Nodes that start afterwards would refuse the tokens that this one signs.
func (n *Node) watchSecret() func(context.Context) error {
	replaced := n.Feed.Replaced()
	return func(ctx context.Context) error {
		return periodic.RunOrWake(ctx, n.Log, "check the signing key", time.Minute, replaced, func(ctx context.Context) error {
			stored, err := n.DB.StoredSetting(ctx, "secret")
			if differs := stored != n.Secret; err == nil && !n.NeedsRestart.Swap(differs) && differs {
				n.Log.Error("the database now has another signing key; restart this node")
			}
			return err
		})
	}
}
