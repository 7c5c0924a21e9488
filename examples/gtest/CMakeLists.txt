cmake_minimum_required(VERSION 3.20)
project(Money CXX)
find_package(GTest REQUIRED)
include(GoogleTest)
enable_testing()

add_executable(money_test money_test.cc)
target_link_libraries(money_test GTest::gtest_main)
gtest_discover_tests(money_test)
