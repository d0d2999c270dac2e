# gpuprim/mpi/core.so, where there is an MPI. It needs glibc's on_exit, which tells it the exit status.
include(CheckFunctionExists)
check_function_exists(on_exit HAS_ON_EXIT)
if(HAS_ON_EXIT)
  find_package(MPI 3.0 COMPONENTS C QUIET)
endif()
if(NOT MPI_C_FOUND)
  message(STATUS "No MPI here, so gpuprim.mpi is left out")
  return()
endif()

add_objects(mpi_objects plugin/bind/mpi.c plugin/base/digest.c)
target_link_libraries(mpi_objects PUBLIC MPI::MPI_C)
add_library(mpi_core MODULE)
target_link_libraries(mpi_core PRIVATE mpi_objects)
target_link_options(mpi_core PRIVATE ${link_options})
set_target_properties(mpi_core PROPERTIES PREFIX "" OUTPUT_NAME core INSTALL_RPATH_USE_LINK_PATH ON
                      LIBRARY_OUTPUT_DIRECTORY gpuprim/mpi)
install(TARGETS mpi_core DESTINATION "${GPUPRIM_LIBDIR}/gpuprim/mpi")
