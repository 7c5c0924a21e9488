# Build first:  cmake -S . -B build && cmake --build build
suites:
  gtest:
    command: build/money_test
    splitBy: test
  ctest:
    command: ctest --test-dir build
