cmake_minimum_required(VERSION 3.20)
project(Money CXX)
find_package(Catch2 REQUIRED)

add_executable(money_test money_test.cc)
target_link_libraries(money_test Catch2::Catch2WithMain)
