# The targets' public names and include directories, and their installation. Below a parent project
# they are installed too, since its installed programs need the shared library.

include(GNUInstallDirs)

add_library(cactus_trace::cactus_trace ALIAS cactus_trace)
set(targets cactus_trace)
foreach(name static ${watch} tracy)
  list(APPEND targets cactus_trace_${name})
  add_library(cactus_trace::${name} ALIAS cactus_trace_${name})
  set_property(TARGET cactus_trace_${name} PROPERTY EXPORT_NAME ${name})
endforeach()

function(cactus_trace_give_headers target directory)
  target_include_directories(${target} SYSTEM INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${directory}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${directory}>)
endfunction()
cactus_trace_give_headers(cactus_trace "")
cactus_trace_give_headers(cactus_trace_static "")
cactus_trace_give_headers(cactus_trace_tracy /cactus_trace/tracy_compat)

# With the name cactus_trace-config.cmake, the export would include the version file as its own part.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/cactus_trace)
configure_file(cmake/cactus_trace-config-version.cmake.in cactus_traceConfigVersion.cmake @ONLY)

install(DIRECTORY include/ TYPE INCLUDE)
install(TARGETS ${targets} EXPORT cactus_trace)
install(EXPORT cactus_trace NAMESPACE cactus_trace:: FILE cactus_traceConfig.cmake
  DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/cactus_traceConfigVersion.cmake
  DESTINATION ${package_directory})
install(FILES package.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/cactus_trace)

# The names in the templates are those that mk/install.mk fills in.
set(PREFIX ${CMAKE_INSTALL_PREFIX})
set(LIBDIR ${CMAKE_INSTALL_FULL_LIBDIR})
set(INCLUDEDIR ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(variable PREFIX LIBDIR INCLUDEDIR)
  string(REPLACE " " "\\ " ${variable} "${${variable}}")
endforeach()
list(TRANSFORM libraries REPLACE "^(.*/lib)?([^/.]+)[^/]*$" "-l\\2" OUTPUT_VARIABLE LIBS)
list(JOIN LIBS " " LIBS)
file(GLOB templates CONFIGURE_DEPENDS pkgconfig/*.in)
foreach(template IN LISTS templates)
  get_filename_component(name ${template} NAME_WLE)
  configure_file(${template} ${name} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
