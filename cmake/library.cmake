# libgpuprim.a and gpuprim.h, for engines, with a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)

embed(script lua)
add_objects(engine_objects plugin/bind/engine.c embedded_scripts.c)

# One object in which only gpuprim_* and luaopen_* are global, so no name can clash with a host's.
set(parts $<TARGET_OBJECTS:gpuprim_objects> $<TARGET_OBJECTS:engine_objects>)
if(WIN32) # whose objects have no hidden names
  set(hiding --wildcard -G gpuprim_* -G luaopen_* -G .refptr.*)
else()
  set(hiding --localize-hidden)
  set(system_libraries pthread ${CMAKE_DL_LIBS} m)
  set(pkg_config_libraries "-lpthread -ldl -lm -Wl,-z,nodelete")
endif()
add_custom_command(
  OUTPUT gpuprim.o
  COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -o gpuprim.o "${parts}"
  COMMAND "${CMAKE_OBJCOPY}" ${hiding} gpuprim.o
  DEPENDS gpuprim_objects engine_objects ${parts}
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(gpuprim STATIC "${PROJECT_BINARY_DIR}/gpuprim.o")
add_library(gpuprim::gpuprim ALIAS gpuprim)
set_target_properties(gpuprim PROPERTIES LINKER_LANGUAGE C)
target_include_directories(gpuprim INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/plugin/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(gpuprim INTERFACE ${system_libraries})
target_link_options(gpuprim INTERFACE ${link_options})

write_basic_package_version_file(gpuprim-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/gpuprim.pc.in gpuprim.pc @ONLY)
install(TARGETS gpuprim EXPORT gpuprim DESTINATION lib)
install(EXPORT gpuprim NAMESPACE gpuprim:: FILE gpuprim-config.cmake DESTINATION lib/cmake/gpuprim)
install(FILES "${PROJECT_BINARY_DIR}/gpuprim-config-version.cmake" DESTINATION lib/cmake/gpuprim)
install(FILES "${PROJECT_BINARY_DIR}/gpuprim.pc" DESTINATION lib/pkgconfig)
install(FILES plugin/include/gpuprim.h DESTINATION include)
