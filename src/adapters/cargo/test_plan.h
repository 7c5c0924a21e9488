#pragma once

#include <string>
#include <vector>

#include "adapters/cargo/test_program.h"

namespace assay::cargo {

// The units of one `cargo test`: each test of a program, but a custom harness or a crate's doc
// tests as a whole. Listing doc tests would take rustdoc about as long as running them.
struct TestPlan {
  struct Program {
    TestProgram built;
    client::Position first = 0;  // Its units follow each other.
    std::vector<std::string> tests;
    std::int64_t filtered_out = 0;
    std::string key;  // Names it in native results, which may be from a run with other programs.
  };

  std::vector<Program> programs;
  std::vector<std::size_t> program_of;  // For each unit.
  client::ListRequest request;
  bool keeps_programs = false;      // The tests of a program stay together.
  bool runs_every_program = false;  // Otherwise cargo starts none after one has failed.

  // A program that cannot list its tests is reported as a suite error.
  static Result<TestPlan> Make(CargoStart& start, std::vector<Launch> launches,
                               const CargoSettings& settings);
};

}  // namespace assay::cargo
