-- Every job, as a list and by name. To add one, give a file of this folder a table with:
--
--   name, about   a word, and a few plain ones for the report
--   types         of the items that the sweep may draw; with none, it is left out of the sweep
--   draws         lists, from which the sweep draws each of the cell's other settings
--   data          function(cell), that describes its buffers, numbers and operators (data.lua)
--   call          function(d), gpuprim's side; `d` holds that data. A value that it returns is
--                 checked as the output `answer`
--   cub           the rival, as C++ that sees the same names (rivals/cub.lua); or a list of ways
--   numpy         the rival on the CPU, as Python (rivals/numpy_rival.py); or function(cell)
local jobs = {}

local FAMILIES = "elementwise reductions scans compactions segments searches sorts arrays"

for family in FAMILIES:gmatch "%S+" do
  for _, job in ipairs(require("bench.jobs." .. family)) do
    table.insert(jobs, job)
    jobs[job.name] = job
  end
end

return jobs
