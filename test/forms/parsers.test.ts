import fc from "fast-check";
import { fromAttributes, toAttributes } from "../../src/forms/attributes";
import { formOf } from "../../src/forms/catalog";
import { parseCron } from "../../src/forms/cron";
import { parseDuration } from "../../src/forms/duration";
import { FREE_SPACE, STRICT_DNS_NAME } from "../../src/forms/grammars";
import { IDENTITIES } from "../../src/forms/identity";
import { formatImportId, parseImportId } from "../../src/forms/import-id";
import { parseJson } from "../../src/forms/json";
import { fitName } from "../../src/forms/names";
import { UNKNOWN } from "../../src/lifecycle/values";
import { decodeValue, encodeValue } from "../../src/plugin/values";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 20270102, numRuns: 300 });
const anyText = fc.string({ unit: "binary" });
const name = fc.stringMatching(/^[a-z]([a-z0-9-]{0,20}[a-z0-9])?$/);
const space = fc
  .oneof(anyText, fc.string())
  .map((text) => text.normalize())
  .filter((text) => FREE_SPACE.pattern.test(text));
const worker = formOf("ModuleWorker");

const WITH_REFS = IDENTITIES.filter(({ ref }) => ref);

describe("import ids", () => {
  test("SPACE/NAME and JSON give back any space", () => {
    holds(space, name, (space, name) => {
      expect(parseImportId(worker, `${space}/${name}`)).toEqual({ space, name });
      expect(parseImportId(worker, JSON.stringify({ space, name }, null, 2))).toEqual({ space, name });
    });
  });

  test("every carried identity comes back as itself", () => {
    holds(fc.constantFrom(...IDENTITIES), name, (identity, name) => {
      expect(parseImportId(identity.form, formatImportId({ identity, name })).identity).toBe(identity);
    });
  });

  test("a FormRef with members left out is refused, with their names", () => {
    const { ref } = WITH_REFS[0];
    holds(fc.subarray(Object.keys(ref), { minLength: 1, maxLength: 3 }), (missing) => {
      const partial = Object.fromEntries(Object.entries(ref).filter(([member]) => !missing.includes(member)));
      expect(() => parseImportId(worker, JSON.stringify({ name: "a", ...partial }))).toThrow(
        `lacks "${missing.join('", "')}"`,
      );
    });
  });

  test("any other text is a name or is refused with the syntax", () => {
    holds(fc.oneof(anyText, fc.json()), (text) => {
      let outcome;
      try {
        outcome = text.trim().endsWith(parseImportId(worker, text).name);
      } catch (error) {
        outcome = error.message.includes("An import id is NAME");
      }
      expect(outcome).toBe(true);
    });
  });

  test.each([
    ['\ufeff{\r\n  "name": "api"\r\n}\r\n', { name: "api" }],
    [" prod/api\r\n", { space: "prod", name: "api" }],
  ])("%j is read as saved", (id, target) => {
    expect(parseImportId(worker, id)).toEqual(target);
  });

  test.each([
    ['{"name":"a","name":"b"}', "appears twice"],
    ['{"name":"a","nmae":"b"}', 'unknown member "nmae"'],
    ['{"name":"a","kind":""}', '"kind" is ""'],
    ["{“name”: “a”}", "not JSON"],
    ["a/b/c", "no slash"],
    ["e\u0301/a", "NFC"],
    [JSON.stringify({ name: "a", ...WITH_REFS[1].ref }), "as a ModuleWorker"],
  ])("%s is refused", (id, message) => {
    expect(() => parseImportId(worker, id)).toThrow(message);
  });
});

describe("durations", () => {
  const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1, us: 0.001, µs: 0.001, ns: 0.000001 };

  test("parts add up", () => {
    const part = fc.tuple(
      fc.integer({ min: 1, max: 40000 }).map((n) => n / 4),
      fc.constantFrom(...Object.keys(UNITS)),
    );
    holds(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const total = parts.reduce((sum, [amount, unit]) => sum + amount * UNITS[unit], 0);
      expect(parseDuration("t", parts.flat().join(""))).toBe(total);
    });
  });

  test.each(["", "20", "0s", "-1m", "1d", "1 m", "m", "1m ", "1e3s", ".s"])("%j is refused", (text) => {
    expect(() => parseDuration("createTimeout", text)).toThrow(/createTimeout is .* Go duration/);
  });
});

describe("cron", () => {
  const time = fc.date({ min: new Date("2020-01-01"), max: new Date("2040-01-01"), noInvalidDate: true });
  const fieldsOf = (at) => [
    at.getUTCMinutes(),
    at.getUTCHours(),
    at.getUTCDate(),
    at.getUTCMonth() + 1,
    at.getUTCDay(),
  ];

  test("a stepped range fires on exactly its values", () => {
    const minute = fc.integer({ min: 0, max: 59 });
    holds(minute, minute, fc.integer({ min: 1, max: 60 }), time, (a, b, step, at) => {
      const [low, high, now] = [Math.min(a, b), Math.max(a, b), at.getUTCMinutes()];
      expect(parseCron(`${low}-${high}/${step} * * * *`)(at)).toBe(
        now >= low && now <= high && (now - low) % step === 0,
      );
    });
  });

  test("when both day fields are restricted, either selects a day", () => {
    holds(time, time, (written, at) => {
      const [, , day, , weekday] = fieldsOf(written);
      expect(parseCron(fieldsOf(written).join(" "))(written)).toBe(true);
      expect(parseCron(`* * ${day} * ${weekday}`)(at)).toBe(at.getUTCDate() === day || at.getUTCDay() === weekday);
      expect(parseCron(`* * ${day} * 0-6`)(at)).toBe(at.getUTCDate() === day);
    });
  });

  test.each([
    ["0 0 1-31 * 1", [4], [3, 4, 5]],
    ["0 0 */1 * 1", [4], [3, 4, 5]],
    ["0 0 5 * 0-6", [5], [3, 4, 5]],
    ["0 0 * * 1", [4], [4]],
    ["0 0 5 * *", [5], [5]],
    ["0 0 */4 * 1", [4, 5], [4, 5]],
  ])("around Monday the 4th, %s fires on %j before v2 and on %j on v2", (cron, earlier, v2) => {
    const days = (v2Days) => [3, 4, 5].filter((day) => parseCron(cron, v2Days)(new Date(Date.UTC(2027, 0, day))));
    expect([days(false), days(true)]).toEqual([earlier, v2]);
  });

  test.each([
    "0 24 * * *",
    "5-1 * * * *",
    "*/0 * * * *",
    "0 0 32 * *",
    "0 0 * * 7",
    "5/2 * * * *",
    "0 0 * * MON",
    "0  0 * * *",
    "@daily",
  ])("%j is refused", (expression) => expect(() => parseCron(expression)).toThrow(/must/));
});

describe("Terraform values", () => {
  test("null, unknown and known survive the wire", () => {
    const leaf = fc.oneof(fc.constantFrom(null, UNKNOWN), fc.boolean(), fc.integer(), fc.string({ unit: "grapheme" }));
    const object = (value) => fc.dictionary(name, value, { noNullPrototype: true });
    holds(object(fc.oneof(leaf, fc.array(leaf), fc.array(object(leaf)))), (state) => {
      expect(decodeValue(encodeValue(state))).toEqual(state);
    });
  });

  test("an unknown that Terraform has refined is still unknown", () => {
    expect(decodeValue({ msgpack: Buffer.from("81a161c7030c8101c2", "hex") })).toEqual({ a: UNKNOWN });
  });

  test("any vars survive as an ASCII attribute, which Terraform does not normalise", () => {
    const { fields } = formOf("WorkerVersion");
    holds(fc.dictionary(name, fc.json({ stringUnit: "grapheme" }).map(JSON.parse)), (vars) => {
      const attributes = toAttributes(fields, { vars });
      expect(attributes.vars_json).toMatch(/^[ -~]*$/);
      expect(fromAttributes(fields, attributes).vars).toEqual(JSON.parse(JSON.stringify(vars)));
    });
  });
});

test("any text fits into a name that every lane takes, and two texts into two", () => {
  holds(fc.string({ unit: "grapheme", maxLength: 200, size: "max" }), fc.string(), (a, b) => {
    expect(STRICT_DNS_NAME.pattern.test(fitName(a))).toBe(true);
    expect(fitName(a) === fitName(b)).toBe(a === b);
  });
});

test("JSON may nest 32 levels deep and no more", () => {
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(parseJson(nested(32))).toHaveLength(1);
  expect(() => parseJson(nested(33))).toThrow("nested more than 32");
});
