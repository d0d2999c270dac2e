-- Heat in a square plate, by conjugate gradients. The whole solve is one launch: the device itself
-- tests for convergence, and loops until it gets there.
local gp = require "gpuprim"

local SIDE, TOLERANCE = 48, 1e-9
local N = SIDE * SIDE

-- The five-point Laplacian, with the plate's rim held at zero.
local LAPLACIAN = "4 * x - at(-1) - at(1) - at(0, -1) - at(0, 1)"

-- out = u + scale * v. The scale is a one-item buffer, so Lua never sees it.
local function add_scaled(out, u, scale, v)
  gp.map({ u = u, v = v }, { "u + scale[0] * v", scale = scale }):copy { out = out }
end

local heat, temperature = gp.empty("f64", N), gp.empty("f64", N)
local turns = gp.empty("i32", 1)

local solve = gp.record(function()
  local residual, direction = heat:copy(), heat:copy()
  local squared, curvature = gp.empty("f64", 1), gp.empty("f64", 1)
  local unsettled = gp.empty("bool", 1)
  local function measure_residual()
    residual:dot(residual, { out = squared })
    squared:map({ "x > limit", limit = TOLERANCE ^ 2 }, "bool"):copy { out = unsettled }
  end

  temperature:fill(0)
  turns:fill(0)
  measure_residual()
  gp.loop(unsettled, function()
    local pushed = direction:stencil(LAPLACIAN, { width = SIDE, edge = 0 }):copy()
    local previous = squared:copy()
    local step = previous / direction:dot(pushed, { out = curvature })
    add_scaled(temperature, temperature, step, direction)
    add_scaled(residual, residual, -step, pushed)
    measure_residual()
    add_scaled(direction, residual, squared / previous, direction)
    turns:map("x + 1"):copy { out = turns }
  end, { max = N })
end)

-- The largest imbalance of any cell, in plain Lua.
local function worst_error(t, sources)
  local function at(row, column)
    local is_inside = row >= 1 and row <= SIDE and column >= 1 and column <= SIDE
    return is_inside and t[(row - 1) * SIDE + column] or 0
  end
  local worst = 0
  for row = 1, SIDE do
    for column = 1, SIDE do
      local around = at(row - 1, column) + at(row + 1, column)
        + at(row, column - 1) + at(row, column + 1)
      local imbalance = math.abs(4 * at(row, column) - around - sources[(row - 1) * SIDE + column])
      assert(imbalance == imbalance, "the solver gave NaN")
      worst = math.max(worst, imbalance)
    end
  end
  return worst
end

-- The same graph solves each problem, in as many turns as that one needs.
for _, problem in ipairs {
  { "an even glow", function() return 0.01 end },
  { "one hot spot", function(k) return k == 10 * SIDE + 20 and 50 or 0 end },
  { "no heat", function() return 0 end },
} do
  local sources = {}
  for k = 1, N do
    sources[k] = problem[2](k)
  end
  heat:set(sources)
  solve:launch()
  print(("%-13s hottest %7.3f, after %3d turns on %s")
    :format(problem[1] .. ":", temperature:max(), turns[1], gp.device().name))
  assert(worst_error(temperature:totable(), sources) < 10 * TOLERANCE, "the plate is not settled")
end
