import { InvalidArgumentError, Option } from "commander";
import { ARTIFACT_URL } from "../../forms/grammars";
import { V2_FORMS } from "../../forms/v2-forms";
import type { Settings } from "../../host/settings";

/** The values of `behaviourOptions`, as commander names them. */
export interface BehaviourFlags extends Partial<
  Pick<Settings, "operationDelayMs" | "drainSeconds" | "drainAnswer" | "staleObserved" | "consumersNeedIdleWorker">
> {
  readonly form?: string[];
  readonly formVersions?: Settings["formVersions"];
  readonly likeTakoserver?: boolean;
}

/** The options of `takoform host` that make it behave as other Hosts do. */
export function behaviourOptions(): Option[] {
  return [
    new Option("--form <URL>", "also store resources of this v2 Form; repeatable").argParser(addForm),
    new Option("--like-takoserver", "turn on all the options below, with takoserver's values"),
    new Option("--operation-delay-ms <N>", "keep each Operation pending this long").argParser(wholeNumber),
    new Option("--drain-seconds <N>", "keep a replaced version from deletion this long").argParser(wholeNumber),
    new Option("--drain-answer <ANSWER>", "what such a delete gets (default: conflict)").choices([
      "conflict",
      "pending",
    ]),
    new Option("--form-versions <KIND=VERSION,...>", "create only these versions of a v2 Form; repeatable").argParser(
      addFormVersions,
    ),
    new Option("--stale-observed", "write observed only when the resource's own Operation ends"),
    new Option("--consumers-need-idle-worker", "refuse a consumer while its worker's endpoint or deployment is busy"),
  ];
}

function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Use a whole number, 0 or more.");
}

function addForm(url: string, earlier: string[] = []): string[] {
  if (ARTIFACT_URL.pattern.test(url)) return [...earlier, url];
  throw new InvalidArgumentError(`Use ${ARTIFACT_URL.rule}.`);
}

function addFormVersions(text: string, earlier: Settings["formVersions"] = {}): Settings["formVersions"] {
  const [, kind = "", list = ""] = /^(\w+)=(.*)$/.exec(text) ?? [];
  if (!Object.hasOwn(V2_FORMS, kind)) {
    throw new InvalidArgumentError(`Use KIND=VERSION, where KIND is one of ${Object.keys(V2_FORMS).join(", ")}.`);
  }
  const carried = V2_FORMS[kind].map(({ version }) => version);
  const versions = list === "" ? [] : list.split(",");
  if (versions.some((version) => !carried.includes(version))) {
    throw new InvalidArgumentError(`The versions of ${kind} are ${carried.join(", ")}.`);
  }
  return { ...earlier, [kind]: [...(earlier[kind] ?? []), ...versions] };
}
