const FIELDS = [
  { name: "minute", min: 0, max: 59 },
  { name: "hour", min: 0, max: 23 },
  { name: "day of month", min: 1, max: 31 },
  { name: "month", min: 1, max: 12 },
  { name: "day of week", min: 0, max: 6 },
] as const;

const TERM = /^(?:(\d{1,2})|(?:\*|(\d{1,2})-(\d{1,2}))(?:\/(\d{1,2}))?)$/;

/**
 * Parses Takoform's cron grammar, which is narrower than that of cron libraries, into a test of whether it fires in a
 * given UTC minute.
 *
 * When both day fields are restricted, either of them selects a day. With `v2Days`, any field but `*` is restricted.
 * The earlier lanes count only a field that leaves a day out, so they take `1-31` for `*`.
 */
export function parseCron(expression: string, v2Days = false): (time: Date) => boolean {
  const texts = expression.split(" ");
  if (texts.length !== FIELDS.length || expression.length > 64) {
    throw new Error(
      'It must be five fields with single spaces between, in at most 64 characters, such as "0 3 * * *".',
    );
  }
  const [minutes, hours, days, months, weekdays] = FIELDS.map(
    (field, index) => new Set(texts[index].split(",").flatMap((term) => parseTerm(term, field))),
  );
  const eitherDay = v2Days ? texts[2] !== "*" && texts[4] !== "*" : days.size < 31 && weekdays.size < 7;
  return (time) => {
    const [day, weekday] = [days.has(time.getUTCDate()), weekdays.has(time.getUTCDay())];
    return (
      minutes.has(time.getUTCMinutes()) &&
      hours.has(time.getUTCHours()) &&
      months.has(time.getUTCMonth() + 1) &&
      (eitherDay ? day || weekday : day && weekday)
    );
  };
}

function parseTerm(term: string, { name, min, max }: (typeof FIELDS)[number]): number[] {
  const match = TERM.exec(term);
  if (!match) throw new Error(`The ${name} "${term}" must be *, a number, low-high, */step or low-high/step.`);
  const low = Number(match[1] ?? match[2] ?? min);
  const high = Number(match[1] ?? match[3] ?? max);
  const step = Number(match[4] ?? 1);
  if (low < min || high > max || low > high)
    throw new Error(`The ${name} "${term}" must run upward within ${min}-${max}.`);
  const span = max - min + 1;
  if (step < 1 || step > span) throw new Error(`The step of the ${name} "${term}" must be from 1 to ${span}.`);
  return Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, index) => low + index * step);
}
