#pragma once

// What the stand-in and the library that it loads into CTest agree on.
namespace assay {

// Under HookSite::root.
inline constexpr const char* kCtestLauncherLibrary = "/ctest/assay_launcher.so";
// The variables of each shard, as NAME=VALUE. Every shard has the same names, in the same order.
inline constexpr const char* kCtestShardsVariable = "ASSAY_CTEST_SHARDS";
inline constexpr char kEndOfVariable = '\x1f';
inline constexpr char kEndOfShard = '\x1e';
// In a variable, the zeros of this text give way to each test's process id.
inline constexpr const char* kAnyCtestProcess = "p000000000000";
// Names a file in which CTest is to leave its environment, with a NUL after each variable.
inline constexpr const char* kCtestEnvironmentVariable = "ASSAY_CTEST_ENVIRONMENT";
// Starts a line among CTest's output, which goes on with a test's process id and its shard's place.
inline constexpr const char* kLaunchMark = "\035launched ";

}  // namespace assay
