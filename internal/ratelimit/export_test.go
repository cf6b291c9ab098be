package ratelimit

import "context"

// SettleDue is one pass of Run.
func (l *Limiter) SettleDue(ctx context.Context) { l.settleDue(ctx) }

// Remembered counts the clients in memory.
func (l *Limiter) Remembered() int { return len(l.clients.young.clients) + len(l.clients.old.clients) }

const MaxClients = maxClients
