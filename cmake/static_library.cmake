# cactus_trace_static, made as mk/lib.mk makes it: of one object whose internal names are local.

# Of the flags, only those that choose the target machine suit a partial link.
separate_arguments(machine_flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
list(APPEND machine_flags ${parent_options})
list(FILTER machine_flags INCLUDE REGEX "^(-m|--target=)")
if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
  list(APPEND machine_flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
endif()
separate_arguments(compiler_arguments UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1}")

set(object ${PROJECT_BINARY_DIR}/cactus_trace$<CONFIG>.o)
add_custom_command(OUTPUT ${object}
  COMMAND ${CMAKE_C_COMPILER} ${compiler_arguments} ${machine_flags} -r -nostdlib
    -Wl,--build-id=none -o ${object} $<TARGET_OBJECTS:cactus_trace_objects>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cactus_trace_*
    --keep-global-symbol=!*.* --localize-hidden --remove-section=.group ${object}
  DEPENDS cactus_trace_objects $<TARGET_OBJECTS:cactus_trace_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(cactus_trace_static STATIC ${object})
target_link_libraries(cactus_trace_static PRIVATE ${libraries})
set_target_properties(cactus_trace_static PROPERTIES OUTPUT_NAME cactus_trace LINKER_LANGUAGE C)
