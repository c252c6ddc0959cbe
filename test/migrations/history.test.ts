import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sha256 } from "../../src/forms/json";
import { historyProblem } from "../../src/migrations/history";

const folder = mkdtempSync(join(tmpdir(), "history-"));
afterAll(() => rmSync(folder, { recursive: true }));

function onDisk(texts) {
  return Object.entries(texts).map(([path, text]: [string, string]) => {
    const source = join(folder, sha256(text));
    writeFileSync(source, text);
    return { path, digest: `sha256:${sha256(text)}`, source };
  });
}

const APPLIED = { "1.sql": "a;\nb;\n", "3.sql": "c;\r\n" };

test.each([
  ["the same files", APPLIED],
  ["a new last file", { ...APPLIED, "4.sql": "d;" }],
])("accepts %s", (_, files) => {
  expect(historyProblem(onDisk(APPLIED), onDisk(files))).toBeUndefined();
});

test.each([
  [{ "1.sql": APPLIED["1.sql"] }, 'The applied migration "3.sql" is gone.'],
  [
    { "0.sql": "z;", ...APPLIED },
    '"0.sql" sorts before the applied migration "1.sql". Rename it to sort after "3.sql"',
  ],
  [{ ...APPLIED, "1.sql": "a;" }, 'The applied migration "1.sql" was edited.'],
  [{ ...APPLIED, "1.sql": "a;\r\nb;\r\n" }, '"1.sql" changed. Save it with LF again'],
  [{ ...APPLIED, "3.sql": "c;\n" }, '"3.sql" changed. Save it with CRLF again'],
])("refuses %j", (files, message) => {
  expect(historyProblem(onDisk(APPLIED), onDisk(files))).toContain(message);
});
