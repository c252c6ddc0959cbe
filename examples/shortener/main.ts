// A link shortener: a page, links in SQL, a KV cache in front of them, clicks counted through a queue, and a nightly
// clean-up.
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { AtLeastOnceQueue, Code, EdgeKVNamespace, SQLiteDatabase, TakoformProvider, WorkerApp } from "cdktf-takoform";

const app = new App();
const stack = new TerraformStack(app, "shortener");
new TakoformProvider(stack, "takoform");

const links = new SQLiteDatabase(stack, "Links", { migrations: "migrations" });
const cache = new EdgeKVNamespace(stack, "Cache", { deletionProtection: false });
const clicks = new AtLeastOnceQueue(stack, "Clicks", { deletionProtection: false });

const site = new WorkerApp(stack, "Site", {
  code: Code.fromEntry("src/worker.ts"),
  assets: { directory: "public" },
  vars: { KEEP_DAYS: 90 },
  bindings: { DB: links, CACHE: cache, CLICKS: clicks },
  consumers: [{ queue: clicks }],
  crons: ["0 3 * * *"],
});

new TerraformOutput(stack, "url", { value: site.url });
app.synth();
