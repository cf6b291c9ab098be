-- The start of every script. A lock is one hash, so it is in one Cluster slot whatever its name, and
-- an eviction takes all of it or nothing. Times are microseconds on Redis's clock.
--
--   holds          "TICKET EXPIRY COUNT " for each holding; there are several after re-entry
--   owner, token   whose they are, and their fencing token
--   awaited        set if somebody wants to hear when they end
--   kept           when the key itself expires
--   @TICKET        "EXPIRY OWNER", a place in the queue
--   >TICKET        the next ticket in the queue, which is a ring through the empty ticket
--   <TICKET        the previous one
--
-- A ticket names one attempt, as "INBOX.NUMBER". It lets a script see that it has run before.
--
-- KEYS: the lock. ARGV: prefix, ticket, and then the script's own.
local key, prefix, ticket = KEYS[1], ARGV[1], ARGV[2]
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local stored = redis.call('HMGET', key, 'holds', 'owner', 'token', 'awaited', 'kept', '>', '<', '@' .. ticket)
local owner, token, awaited, kept = stored[2], stored[3] or '0', stored[4], tonumber(stored[5] or 0)
local first, last, queued = stored[6] or '', stored[7] or '', stored[8]

local holds, count, changed = {}, 0, false
for holder, expiry, nth in string.gmatch(stored[1] or '', '(%S+) (%d+) (%d+)') do
	expiry = tonumber(expiry)
	if expiry > now then holds[holder], count = {expiry = expiry, count = nth}, count + 1 end
end

-- A user without the right to publish still has working locks, because waiters also look for themselves.
local function announce(channel, address)
	redis.pcall('PUBLISH', prefix .. channel, token .. ' ' .. address)
end

-- hold never shortens a holding, so a late copy of a command cannot take back what a later one gave.
local function hold(holder, expiry)
	if not holds[holder] then
		count = count + 1
		holds[holder] = {expiry = expiry, count = count}
	end
	holds[holder].expiry, changed = math.max(expiry, holds[holder].expiry), true
end

-- The clock carries tokens over the times when the key is gone.
local function grant(holder, name, expiry)
	owner, token = name, string.format('%d', math.max(token + 1, now))
	hold(holder, expiry)
end

-- dequeue returns the place that it removes.
local function dequeue(waiter)
	local place, before, after = unpack(redis.call('HMGET', key, '@' .. waiter, '<' .. waiter, '>' .. waiter))
	redis.call('HDEL', key, '@' .. waiter, '<' .. waiter, '>' .. waiter)
	redis.call('HSET', key, '>' .. before, after, '<' .. after, before)
	if before == '' then first = after end
	if after == '' then last = before end
	if waiter == ticket then queued = false end
	return place
end

-- settle passes a lock that nobody holds to the first live waiter. The holding ends when the place
-- would have, so waiters that have just died delay the rest by one place's life at most, however many
-- they are, and a waiter knows how long it is safe without asking.
local function settle()
	if count > 0 then return end
	if awaited then
		announce('ended', key)
		redis.call('HDEL', key, 'awaited')
	end
	while first ~= '' do
		local waiter = first
		local expiry, name = string.match(dequeue(waiter), '^(%d+) (.*)$')
		if tonumber(expiry) > now then
			grant(waiter, name, tonumber(expiry))
			return announce(string.match(waiter, '^[^.]*'), waiter)
		end
	end
end

-- keep makes the key outlast a time. Its own expiry only clears up after the dead.
local function keep(time)
	if time + 1000000 <= kept then return end
	kept = time + 2000000
	redis.call('HSET', key, 'kept', string.format('%d', kept))
	redis.call('PEXPIRE', key, string.format('%d', math.ceil((kept - now) / 1000)))
end

-- save follows settle. It returns the time until the last holding ends.
local function save()
	local ends, text = now, ''
	for holder, held in pairs(holds) do
		ends = math.max(ends, held.expiry)
		if changed then text = text .. string.format('%s %d %s ', holder, held.expiry, held.count) end
	end
	if count == 0 then
		redis.call('DEL', key)
	elseif changed then
		redis.call('HSET', key, 'holds', text, 'owner', owner, 'token', token)
		keep(ends)
	end
	return ends - now
end
