# An engine's build, against an installed gpuprim: see docs/embedding.md.
cmake_minimum_required(VERSION 3.18)
project(simulation C)

find_package(gpuprim REQUIRED)
find_package(Lua 5.4 REQUIRED)
find_package(CUDAToolkit QUIET)

function(add_simulation name store)
  add_executable(${name} main.c ${store})
  target_include_directories(${name} PRIVATE ${LUA_INCLUDE_DIR})
  target_link_libraries(${name} PRIVATE gpuprim::gpuprim ${LUA_LIBRARIES} ${ARGN})
endfunction()

add_simulation(simulation cpu.c)
if(TARGET CUDA::cuda_driver)
  add_simulation(simulation_gpu gpu.c CUDA::cuda_driver)
endif()
