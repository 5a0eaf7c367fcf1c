# The libraries alone, for FetchContent, add_subdirectory and colcon; see docs/guides/cmake.md.
# The Makefile is the project's build, and tests/cmake/ checks that this one gives the same.
cmake_minimum_required(VERSION 3.20...3.25)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
  message(FATAL_ERROR "CMake would overwrite the Makefile here; name a build directory with -B")
endif()
project(cactus_trace LANGUAGES C)

set(CACTUS_TRACE_SYSCONFDIR /etc CACHE STRING "The Makefile's SYSCONFDIR")
find_path(CACTUS_TRACE_URCU_INCLUDE_DIR urcu/urcu-mb.h REQUIRED)
find_path(CACTUS_TRACE_LZ4_INCLUDE_DIR lz4.h REQUIRED)
find_path(CACTUS_TRACE_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(CACTUS_TRACE_URCU_LIBRARY urcu-mb REQUIRED)
find_library(CACTUS_TRACE_URCU_COMMON_LIBRARY urcu-common REQUIRED)
find_library(CACTUS_TRACE_LZ4_LIBRARY lz4 REQUIRED)
set(libraries ${CACTUS_TRACE_URCU_LIBRARY} ${CACTUS_TRACE_URCU_COMMON_LIBRARY}
  ${CACTUS_TRACE_LZ4_LIBRARY} pthread dl)

set(header include/cactus_trace/cactus_trace.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} VERSION REGEX "^#define CACTUS_TRACE_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM VERSION REPLACE "^[^0-9]*([0-9]+).*" "\\1")
list(GET VERSION 0 VERSION_MAJOR)
list(JOIN VERSION . VERSION)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} lib/*.c)
list(FILTER sources EXCLUDE REGEX "^lib/(watch|formats/lttng/plugin)/")
file(GLOB watch_sources CONFIGURE_DEPENDS lib/watch/*.c)

# All that follows holds in this directory only, and so reaches no target of a parent project.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(parent_options COMPILE_OPTIONS)
set(flags "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} ${parent_options}")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF)
foreach(type IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER ${type} type)
  set(CMAKE_${type}_POSTFIX "") # the libraries find each other by name
endforeach()
include_directories(BEFORE include lib)
include_directories(SYSTEM ${CACTUS_TRACE_URCU_INCLUDE_DIR} ${CACTUS_TRACE_LZ4_INCLUDE_DIR}
  ${CACTUS_TRACE_XXHASH_INCLUDE_DIR})
add_compile_definitions(_GNU_SOURCE CT_SYSCONFDIR="${CACTUS_TRACE_SYSCONFDIR}"
  CT_LTTNG_FILE="libcactus_trace-lttng.so.${VERSION_MAJOR}")
set(watch watch)
if(CMAKE_SIZEOF_VOID_P EQUAL 4) # mk/config.mk gives the reasons for these
  add_compile_definitions(_FILE_OFFSET_BITS=64 _TIME_BITS=64)
  include(CheckSymbolExists)
  check_symbol_exists(__GLIBC__ stdint.h CACTUS_TRACE_HAS_GLIBC)
  if(NOT CACTUS_TRACE_HAS_GLIBC)
    set(watch "")
  endif()
endif()
# objcopy needs machine code for the static library, so there is no link-time optimisation.
add_compile_options(-pthread -fvisibility=hidden -fno-plt -fno-lto)
if(NOT flags MATCHES "(^|[ ;])-O")
  add_compile_options($<$<CONFIG:>:-O2>) # colcon names no build type
endif()
set_source_files_properties(lib/formats/ctrace/block.c PROPERTIES
  COMPILE_OPTIONS -fno-tree-slp-vectorize)

# mk/lib.mk gives the reasons for these.
set(link_options LINKER:--as-needed,-z,now,-z,relro,-z,nodelete)
if(NOT flags MATCHES -fsanitize=)
  list(APPEND link_options LINKER:-z,defs)
endif()

add_library(cactus_trace_objects OBJECT ${sources})

add_library(cactus_trace SHARED $<TARGET_OBJECTS:cactus_trace_objects>)
target_link_libraries(cactus_trace PRIVATE ${libraries})
target_link_options(cactus_trace PRIVATE ${link_options}
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/mk/exports.map)
set_property(TARGET cactus_trace APPEND PROPERTY INSTALL_RPATH $ORIGIN) # for the LTTng plugin
set_target_properties(cactus_trace PROPERTIES VERSION ${VERSION} SOVERSION ${VERSION_MAJOR}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/mk/exports.map)

if(watch)
  add_library(cactus_trace_watch SHARED ${watch_sources})
  target_compile_options(cactus_trace_watch PRIVATE -fexceptions
    -fno-sanitize=all -U_FORTIFY_SOURCE)
  target_link_libraries(cactus_trace_watch PRIVATE pthread dl)
  target_link_options(cactus_trace_watch PRIVATE ${link_options} -fno-sanitize=all)
  set_target_properties(cactus_trace_watch PROPERTIES OUTPUT_NAME cactus_trace-watch
    SOVERSION ${VERSION_MAJOR})
endif()

add_library(cactus_trace_tracy INTERFACE)
target_link_libraries(cactus_trace_tracy INTERFACE cactus_trace)
target_compile_definitions(cactus_trace_tracy INTERFACE TRACY_ENABLE)

include(cmake/static_library.cmake)
include(cmake/install.cmake)
