/**
 * Jest's `test` and `describe`, or, given a reason, their skipping forms. These add the reason to the name, where
 * skip-reporter.js finds it. Use them in place of `test.skip`.
 */
export function skippedFor(reason) {
  if (!reason) return { test, describe };
  const named = (skip) => (name, body) => skip(`${name} [skipped: ${reason}]`, body);
  const skipping = (skip) => Object.assign(named(skip), { each: (table) => named(skip.each(table)) });
  return { test: skipping(test.skip), describe: skipping(describe.skip) };
}

export const withGoProvider = skippedFor(
  !process.env.TAKOFORM_GO_PROVIDER && "TAKOFORM_GO_PROVIDER does not give the path of the Go provider 2.1.1",
);

export const onLocalHost = skippedFor(
  process.env.TAKOFORM_TEST_ENDPOINT && "they need the local Host, and TAKOFORM_TEST_ENDPOINT names another",
);
