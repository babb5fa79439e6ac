cmake_minimum_required(VERSION 3.20)
project(pg_influence LANGUAGES CXX)

option(INFLUENCE_TESTS "Build the test suites" OFF)
option(INFLUENCE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Without contraction, every instruction set rounds alike and a seed gives the same rows on any machine.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math -Wno-psabi
                    $<$<BOOL:${INFLUENCE_WERROR}>:-Werror>)

if(NOT PG_CONFIG)
  set(PG_CONFIG "$ENV{PG_CONFIG}")
endif()
if(NOT PG_CONFIG)
  set(PG_CONFIG pg_config)
endif()
foreach(directory includedir-server pkglibdir sharedir)
  execute_process(COMMAND ${PG_CONFIG} --${directory} OUTPUT_VARIABLE pg_${directory}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(Eigen3 3.3 REQUIRED NO_MODULE)

file(STRINGS sources.txt source_patterns)
file(GLOB core_sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${source_patterns})
set(extension_sources ${core_sources})
list(FILTER core_sources INCLUDE REGEX "^core/")
list(FILTER extension_sources INCLUDE REGEX "^extension/")

# The core does not see PostgreSQL's headers, so including one there fails to compile.
add_library(influence_core STATIC ${core_sources})
target_include_directories(influence_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(influence_core PUBLIC Boost::headers Threads::Threads xxhash PRIVATE Eigen3::Eigen)

add_library(pg_influence MODULE ${extension_sources})
set_target_properties(pg_influence PROPERTIES PREFIX "")
target_include_directories(pg_influence SYSTEM PRIVATE ${pg_includedir-server})
target_compile_options(pg_influence PRIVATE -fno-strict-aliasing)
target_link_libraries(pg_influence PRIVATE influence_core)

file(STRINGS pg_influence.control version REGEX "^default_version")
string(REGEX MATCH "[0-9.]+" version "${version}")
set(script ${PROJECT_BINARY_DIR}/pg_influence--${version}.sql)
file(GLOB script_parts CONFIGURE_DEPENDS sql/*.sql)
add_custom_command(OUTPUT ${script} COMMAND ${CMAKE_COMMAND} -E cat ${script_parts} > ${script} DEPENDS ${script_parts})
add_custom_target(script ALL DEPENDS ${script})

install(TARGETS pg_influence DESTINATION ${pg_pkglibdir})
install(FILES pg_influence.control ${script} DESTINATION ${pg_sharedir}/extension)

if(INFLUENCE_TESTS)
  add_subdirectory(tests)
endif()
