# A C++ project that uses cactus_trace: from the git URL, from the directory SOURCE, or installed.
cmake_minimum_required(VERSION 3.20)
project(user LANGUAGES CXX)

# Settings of a parent that the library must not follow.
set(CMAKE_C_STANDARD 90)
set(CMAKE_DEBUG_POSTFIX d)
set(CMAKE_UNITY_BUILD ON)

if(URL)
  include(FetchContent)
  FetchContent_Declare(cactus_trace GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(cactus_trace)
elseif(SOURCE)
  add_subdirectory(${SOURCE} cactus_trace)
else()
  find_package(cactus_trace 0.1 REQUIRED)
endif()

foreach(name cactus_trace static tracy watch)
  add_executable(with_${name} main.cpp)
  target_link_libraries(with_${name} PRIVATE cactus_trace::${name})
  set_target_properties(with_${name} PROPERTIES UNITY_BUILD OFF INSTALL_RPATH $ORIGIN/../lib)
endforeach()
target_link_libraries(with_watch PRIVATE cactus_trace::cactus_trace)

# CMake refuses to export this unless cactus_trace is exported too.
add_library(part INTERFACE)
target_link_libraries(part INTERFACE cactus_trace::cactus_trace)
install(TARGETS with_cactus_trace part EXPORT user)
install(EXPORT user DESTINATION lib/cmake/user)
