-- wrk script: varied publishes for the hub or for ntfy. Arguments: hub|ntfy, a tag that makes ids unique, a token.
local words = { "deploy", "finished", "tests", "passed", "migration", "review", "branch", "staging", "cache", "retry" }
local messages, target, tag, headers, sent = {}, nil, nil, nil, 0

function init(args)
  target, tag = args[1], args[2]
  headers = { ["Content-Type"] = "application/json", ["Authorization"] = args[3] and ("Bearer " .. args[3]) }
  math.randomseed(1)
  for index = 1, 997 do
    -- Most are a line or two; one in ten is up to 2 KB.
    local parts = {}
    for word = 1, index % 10 == 0 and math.random(40, 200) or math.random(3, 25) do
      parts[word] = words[math.random(#words)] .. math.random(99)
    end
    messages[index] = table.concat(parts, " ")
  end
end

function request()
  sent = sent + 1
  local message, session = messages[sent % #messages + 1], math.random(50)
  if target == "ntfy" then
    local body = '{"topic":"project%d","title":"Step %d","message":"%s"}'
    return wrk.format("POST", "/", headers, body:format(session, sent, message))
  end
  local body = '{"id":"ntf_%s%09d","kind":"send","title":"Step %d","message":"%s",'
    .. '"project":"project%d","host":"bench","session":{"id":"session-%d"}}'
  return wrk.format("POST", "/api/events", headers, body:format(tag, sent, sent, message, session % 7, session))
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  io.write(('\n{"requests":%d,"failed":%d,"seconds":%f}\n'):format(summary.requests, failed, summary.duration / 1e6))
end
