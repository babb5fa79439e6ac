find_package(GTest REQUIRED)

file(GLOB core_tests CONFIGURE_DEPENDS core/*.cpp)
add_executable(core_tests ${core_tests})
target_link_libraries(core_tests influence_core GTest::gmock GTest::gtest_main)
target_compile_options(core_tests PRIVATE -O1)
unify_by_folder(core_tests)

file(GLOB client_tests CONFIGURE_DEPENDS client/*.cpp)
add_executable(client_tests ${client_tests})
target_include_directories(client_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(client_tests pqxx pq odbc GTest::gmock GTest::gtest_main)
target_compile_options(client_tests PRIVATE -O0)
unify_by_folder(client_tests)

foreach(fuzzer fuzz_models fuzz_requests fuzz_sets)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL fuzz/${fuzzer}.cpp)
  target_link_libraries(${fuzzer} influence_core -fsanitize=fuzzer)
endforeach()
target_precompile_headers(client_tests PRIVATE client/database.h)

add_executable(breadth ../bench/breadth.cpp)
target_link_libraries(breadth pqxx pq)
target_compile_options(breadth PRIVATE -O0)
