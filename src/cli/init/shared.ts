import { randomUUID } from "node:crypto";
import { PROJECT_MODULES } from "../../machine/project-module";
import { json } from "../output";
import { MANIFEST } from "../package";

/** A new project. */
export interface Template {
  readonly files: Readonly<Record<string, string>>;
  /** The commands that take it to an answering URL. */
  readonly next: readonly string[];
}

const WORKER = `import type { Env } from "./worker.env"; // Written at synth, from the WorkerApp's props.

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    console.log(request.method, new URL(request.url).pathname);
    return new Response(\`\${env.GREETING} from Takoform!\\n\`);
  },
};
`;

/** What a project in either language needs from npm: the cdktf CLI, the bundler and the local Host's runtime. */
export const TOOLS: Readonly<Record<string, string>> = {
  "cdktf-cli": MANIFEST.peerDependencies.cdktf,
  ...Object.fromEntries(Object.entries(PROJECT_MODULES).map(([name, { range }]) => [name, range])),
};

export function jsonFile(value: unknown): string {
  return `${json(value)}\n`;
}

export function sharedFiles(language: string, app: string, ignored: readonly string[] = []): Template["files"] {
  return {
    "cdktf.json": jsonFile({ language, app, projectId: randomUUID(), sendCrashReports: "false" }),
    "src/worker.ts": WORKER,
    ".gitignore": ["node_modules/", "cdktf.out/", "terraform.*.tfstate*", ...ignored, ""].join("\n"),
  };
}
