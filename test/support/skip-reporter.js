const { relative } = require("node:path");

/** How skips.ts puts a reason in the name of a test or a suite. */
const REASON = / \[skipped: (.*?)\]/;

/** Ends a run with the tests that did not run, by reason, so that a pass is not taken for more than it covers. */
module.exports = class SkipReporter {
  constructor({ rootDir, testNamePattern }) {
    this.rootDir = rootDir;
    this.chosen = new RegExp(testNamePattern ?? "", "i");
  }

  onRunComplete(_, { testResults: files }) {
    const byReason = new Map();
    for (const { testFilePath, testResults } of files) {
      for (const { status, fullName, ancestorTitles, title } of testResults) {
        // Jest also counts as skipped what -t leaves out.
        if (["passed", "failed"].includes(status) || !this.chosen.test(fullName)) continue;
        const titles = [...ancestorTitles, title];
        const marked = titles.find((each) => REASON.test(each));
        const reason = marked ? REASON.exec(marked)[1] : "the test file has a .skip, .todo or .only";
        const line = `  ${relative(this.rootDir, testFilePath)}: ${marked?.replace(REASON, "") ?? fullName}`;
        byReason.set(reason, (byReason.get(reason) ?? new Set()).add(line));
      }
    }
    const groups = [...byReason].map(([reason, lines]) => [`Skipped, because ${reason}:`, ...[...lines].sort()]);
    // Jest prints its totals after every other reporter has returned, and the list belongs below them.
    if (groups.length > 0) setImmediate(() => process.stderr.write(`\n${groups.flat().join("\n")}\n`));
  }
};
