-- Where to cut sorted parts so that each rank gets exactly as many items as it has: a selection
-- from several sorted sequences, by regular sampling.
--
-- Each rank seeks the boundary before its own share of the result. That boundary cuts every part
-- somewhere in a window, at first the whole part. In a round, the parts send the seeker the last
-- item of each block of `stride` items in their windows, and the order of those samples narrows the
-- windows to about two blocks each. A round with a stride of 1 closes them.
--
-- Samples arrive in rank order and are sorted stably, so equal items are told apart by where they
-- stand, and cost no more rounds than any others. Nothing but a sort compares items, so every
-- option of a sort works here too.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local errors = require "gpuprim.errors"
local messages = require "gpuprim.mpi.messages"

local splitting = {}

-- A round narrows the windows by at least half of SAMPLES_A_RANK.
local SAMPLES_A_RANK, FEWEST_SAMPLES = 32, 1024

---Of a part, from `low` to `high` items lie before the boundary.
---@alias gpuprim.mpi.Window { low: integer, high: integer }

---@param call gpuprim.mpi.Call
---@return gpuprim.mpi.Window[]
local function widest_windows(call)
  local windows = {}
  for k, length in ipairs(call.lengths) do
    windows[k] = { low = math.max(length - (call.total - call.start), 0),
      high = math.min(length, call.start) }
  end
  return windows
end

---@param windows gpuprim.mpi.Window[]
---@return integer stride 0 once they are all closed
local function stride_for(windows)
  local open = 0
  for _, window in ipairs(windows) do
    open = open + window.high - window.low
  end
  return math.ceil(open / math.max(SAMPLES_A_RANK * #windows, FEWEST_SAMPLES))
end

---@param counts integer[]
---@return gpuprim.View offsets
---@return integer total
local function offsets_of(counts)
  local offsets = { 0 }
  for k, count in ipairs(counts) do
    offsets[k + 1] = offsets[k] + count
  end
  return gp.buffer("i64", offsets), offsets[#offsets]
end

---@param lows integer[] of this part's window, for each seeker
---@param strides integer[]
---@param counts integer[]
---@return gpuprim.View positions of the samples, by seeker
local function sample_positions(lows, strides, counts)
  local offsets, total = offsets_of(counts)
  return offsets:slice(2):upper_bound(gp.range(0, total - 1), { base = 0 })
    :map { "lows[x] + (i - offsets[x] + 1) * strides[x]", offsets = offsets,
      lows = gp.buffer("i64", lows), strides = gp.buffer("i64", strides) }
end

---@param windows gpuprim.mpi.Window[]
---@param stride integer
---@param order gpuprim.View the argsort of the samples, from 0
---@param counts integer[] how many of them came from each part
---@param target integer how many items lie before the boundary
local function narrow(windows, stride, order, counts, target)
  local wanted, open_windows, edges = target, 0, offsets_of(counts)
  for _, window in ipairs(windows) do
    wanted = wanted - window.low
    open_windows = open_windows + (window.low < window.high and 1 or 0)
  end
  local function blocks_of_each_part(items)
    local samples = math.min(math.max(math.floor(items / stride), 0), #order)
    return order:slice(1, samples):histogram { edges = edges }:totable()
  end
  -- Up to sample m the windows hold m blocks, and less than one more in each of the other windows.
  local surely_before = blocks_of_each_part(wanted - (open_windows - 1) * (stride - 1))
  local possibly_before = blocks_of_each_part(wanted)
  for k, window in ipairs(windows) do
    window.high = math.min(window.high, window.low + (possibly_before[k] + 1) * stride - 1)
    window.low = window.low + surely_before[k] * stride
  end
end

---@param cuts integer[] of this part, at each rank's boundary
---@param length integer
---@return integer[]
local function between(cuts, length)
  local pieces = {}
  for k, cut in ipairs(cuts) do
    pieces[k] = (cuts[k + 1] or length) - cut
    if pieces[k] < 0 then
      errors.refuse "less is no strict weak order, or is not the same on all ranks"
    end
  end
  return pieces
end

---`sample` sends the items at some positions as a plan says, and gives the argsort of those that
---come, from 0.
---@param call gpuprim.mpi.Call
---@param sample fun(positions: gpuprim.View, plan: gpuprim.mpi.Plan): gpuprim.View
---@return integer[] pieces how many of this part's items go to each rank
function splitting.pieces(call, sample)
  local windows = widest_windows(call)
  while true do
    local stride, requests, plan = stride_for(windows), {}, { sent = {}, received = {} }
    for k, window in ipairs(windows) do
      plan.received[k] = math.floor((window.high - window.low) / math.max(stride, 1))
      requests[k] = { window.low, stride, plan.received[k] }
    end

    local lows, strides, is_any_open = {}, {}, false
    for k, request in ipairs(messages.alltoall_numbers(call, requests)) do
      lows[k], strides[k], plan.sent[k] = request[1], request[2], request[3]
      is_any_open = is_any_open or strides[k] > 0
    end
    if not is_any_open then
      return between(lows, call.lengths[call.rank + 1])
    end

    local order = sample(sample_positions(lows, strides, plan.sent), plan)
    if stride > 0 then
      narrow(windows, stride, order, plan.received, call.start)
    end
  end
end

return splitting
