# The stand-in driver and NVRTC, which run the GPU code on the host: see docs/testing.md.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  enable_language(CXX)

  function(add_sim_library name kind)
    add_library(sim_${name} ${kind} ${ARGN})
    target_include_directories(sim_${name} PRIVATE . "${PROJECT_SOURCE_DIR}/plugin")
    # Sanitizers cannot follow the fibers, and it is the product that they are there to watch.
    target_compile_options(sim_${name} PRIVATE -O2 -fno-exceptions -fno-sanitize=all -Wall -Wextra
                           $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
    target_link_options(sim_${name} PRIVATE LINKER:-z,nodelete)
    if(NOT name STREQUAL "common")
      target_link_libraries(sim_${name} PRIVATE sim_common ${CMAKE_DL_LIBS})
    endif()
    set_target_properties(sim_${name} PROPERTIES CXX_STANDARD 17 OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/sim")
  endfunction()

  file(GLOB common_sources CONFIGURE_DEPENDS common/*.cpp)
  add_sim_library(common SHARED ${common_sources})
  target_link_libraries(sim_common PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(sim_common PROPERTIES OUTPUT_NAME sim_common)

  file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.cpp)
  add_sim_library(cuda MODULE ${driver_sources})
  set_target_properties(sim_cuda PROPERTIES CXX_VISIBILITY_PRESET hidden)

  file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
  add_sim_library(nvrtc MODULE nvrtc.cpp ${compiler_sources})
  target_compile_definitions(sim_nvrtc PRIVATE SIM_CXX="${CMAKE_CXX_COMPILER}"
                             SIM_DEVICE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/device")

  add_sim_library(control MODULE control.cpp)
  target_include_directories(sim_control SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
  set_target_properties(sim_control PROPERTIES PREFIX "")

  add_sim_library(engine MODULE ../support/engine.cpp)
  target_include_directories(sim_engine SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
  set_target_properties(sim_engine PROPERTIES PREFIX "")

  add_sim_library(opengl MODULE opengl.cpp)
  target_include_directories(sim_opengl SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
  set_target_properties(sim_opengl PROPERTIES PREFIX "")

  if(MPI_C_FOUND) # for scripts/check-mpi
    add_sim_library(nccl MODULE nccl.cpp)
    add_sim_library(mpi_host MODULE ../mpi/host.cpp)
    target_include_directories(sim_mpi_host SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
    set_target_properties(sim_mpi_host PROPERTIES PREFIX "")
    foreach(target sim_nccl sim_mpi_host)
      target_compile_definitions(${target} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
      target_link_libraries(${target} PRIVATE MPI::MPI_C)
    endforeach()
  endif()

  add_executable(sim_misuse misuse.cpp)
  target_include_directories(sim_misuse PRIVATE "${PROJECT_SOURCE_DIR}/plugin")
  target_link_libraries(sim_misuse PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(sim_misuse PROPERTIES CXX_STANDARD 17 OUTPUT_NAME misuse
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/sim")

  add_subdirectory(../faults "${PROJECT_BINARY_DIR}/spec/faults")
else()
  message(WARNING "The stand-in GPU is for x86-64 only, and is left out")
endif()
