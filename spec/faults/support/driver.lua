-- The stand-in's controls: see spec/sim/control.cpp.
local machines = require "spec.faults.support.machines"

local driver = assert(package.loadlib(machines.build .. "/sim/control.so", "luaopen_sim_control"))()

driver.OUT_OF_MEMORY, driver.NO_BINARY_FOR_GPU = 2, 209
driver.ILLEGAL_ADDRESS, driver.UNKNOWN = 700, 999

return driver
