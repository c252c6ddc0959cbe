import { Code, EdgeKVNamespace, SQLiteDatabase, WorkerApp, WorkerCronTrigger } from "../../../src";
import { workerSource } from "../../support/project";

/**
 * An edition of the stack under test says which `code` it has, how many `migrations`, and the minute of its `cron`. A
 * `bare` one has only something unrelated, and `destroy` stands for `terraform destroy`. `imports` has ids by
 * construct path.
 */
export const FIRST = { code: 1, migrations: 1, cron: 1 };

export function migrationFiles({ migrations }) {
  return Array.from({ length: migrations }, (_, index) => `${index + 1}.sql`);
}

/** Writes an edition's files into a project, and synthesises it. */
export function synthesise(project, edition) {
  const { code, cron, bare, imports = {} } = edition;
  project.write({ "dist/index.js": workerSource(`edition ${code}`) });
  for (const [index, file] of migrationFiles(edition).entries()) {
    project.write({ [`migrations/${file}`]: `CREATE TABLE t${index} (id INTEGER);\n` });
  }
  const build = (stack) => {
    if (bare) return new EdgeKVNamespace(stack, "Other", { name: "other", deletionProtection: false });
    const migrations = project.path("migrations");
    const DB = new SQLiteDatabase(stack, "Db", { name: "db", migrations, deletionProtection: false });
    const source = Code.fromDirectory(project.path("dist"));
    const { worker } = new WorkerApp(stack, "Api", { name: "api", code: source, bindings: { DB } });
    return cron && new WorkerCronTrigger(stack, "Cron", { name: "cron", worker, cron: `${cron} 3 * * *` });
  };
  project.synth((stack) => {
    build(stack);
    for (const construct of stack.node.findAll()) {
      if (construct.node.path in imports) construct.importFrom(imports[construct.node.path]);
    }
  });
}
