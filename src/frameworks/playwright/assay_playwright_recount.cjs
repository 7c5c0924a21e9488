// A listing skips globalSetup, on which a file's tests may depend. So the first batch lists again.
// In that second listing this module is the reporter.
"use strict";
const { spawnSync } = require("node:child_process");
const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const BEFORE = join(__dirname, "before-setup.txt");
const AFTER = join(__dirname, "after-setup.txt");

/** @param {string} file @param {import("@playwright/test/reporter").Suite} root */
function keep(file, root) {
  const ids = root.allTests().map(({ id }) => id);
  writeFileSync(file, ids.sort().join("\n"));
}

module.exports = class Recount {
  /** @param {import("@playwright/test/reporter").Suite} root */
  static remember(root) {
    keep(BEFORE, root);
  }

  /** Whether the tests are those of the first listing. */
  static agrees() {
    if (!existsSync(AFTER)) {
      const users = process.argv.slice(1, process.argv.lastIndexOf("--last-failed"));
      const options = ["--list", `--reporter=${__filename}`];
      spawnSync(process.execPath, [...process.execArgv, ...users, ...options], { stdio: "ignore" });
    }
    return existsSync(AFTER) && readFileSync(AFTER).equals(readFileSync(BEFORE));
  }

  /** @param {unknown} _config @param {import("@playwright/test/reporter").Suite} root */
  onBegin(_config, root) {
    keep(AFTER, root);
  }
};
