-- The load for wrk. Arguments: a name for the run, a number of addresses to come from, and a file of
-- request lines ("GET /path", then optionally a tab and a bearer token, and a tab and a body).
-- Every request has a user agent of its own, so each is a new viewer.

local lines, heads, tails = 0, {}, {}
local addresses, sent = {}, 0

function init(args)
  local common = " HTTP/1.1\r\n"
  for name, value in pairs(wrk.headers) do
    common = common .. name .. ": " .. value .. "\r\n"
  end
  for i = 0, tonumber(args[2]) - 1 do
    addresses[i + 1] = string.format("\r\nX-Forwarded-For: 198.%d.%d.%d", 18 + math.floor(i / 65536), math.floor(i / 256) % 256, i % 256)
  end
  for line in io.lines(args[3]) do
    local request, token, body = line:match("^([^\t]*)\t?([^\t]*)\t?(.*)$")
    lines = lines + 1
    heads[lines] = request .. common .. (token ~= "" and "Authorization: Bearer " .. token .. "\r\n" or "")
      .. (body ~= "" and "Content-Length: " .. #body .. "\r\n" or "") .. "User-Agent: " .. args[1] .. "/"
    tails[lines] = "\r\n\r\n" .. body
  end
end

function request()
  sent = sent + 1
  local line = sent % lines + 1
  return heads[line] .. sent .. addresses[sent % #addresses + 1] .. tails[line]
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("\nresult %d %d %d %d %d\n", summary.requests, summary.duration, latency:percentile(99),
    e.connect + e.read + e.write + e.timeout, e.status))
end
