const { delimiter, join } = require("node:path");

// scripts/tools.sh puts a Python here if the machine's own cannot make a virtual environment.
process.env.PATH = [join(__dirname, ".tools", "python", "bin"), process.env.PATH].join(delimiter);

module.exports = {
  roots: ["<rootDir>/test"],
  testMatch: ["**/*.test.ts"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" } }] },
  transformIgnorePatterns: ["/node_modules/"],
  reporters: ["default", "<rootDir>/test/support/skip-reporter.js"],
  testTimeout: 120_000,
  maxWorkers: 2,
  // A worker that has run many files is slow, which the fault matrix feels most. This starts a fresh one.
  workerIdleMemoryLimit: "400MB",
};
