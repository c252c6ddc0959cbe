import { useHost } from "../host/runtime/harness";
import { applyRewrite } from "../support/migration-rewrite";
import { check, DRIZZLE, ITEMS, SEED } from "./samples";

const host = useHost();

test("the local Host runs the shown rewrite, and keeps every row", async () => {
  const setup = `${DRIZZLE.firstWithBoss}${ITEMS}${SEED}
    UPDATE users SET boss = 2;
    DELETE FROM orders WHERE id = 2;
    INSERT INTO items (rowid, order_id) VALUES (7, 1);`;
  const rewritten = applyRewrite(DRIZZLE.withBoss, check([setup, DRIZZLE.withBoss])[0]);
  for (const [index, text] of [setup, rewritten, "INSERT INTO orders (user_id) VALUES (2)"].entries()) {
    await host.runtime.migrate("shop", { path: `${index}.sql`, digest: `sha256:${index}` }, text);
  }
  const sql = `SELECT o.id, boss, i.rowid AS item
    FROM orders o JOIN users u ON u.id = user_id LEFT JOIN items i ON order_id = o.id ORDER BY o.id`;
  const probe = `return (await env.DB.query(${JSON.stringify(sql)})).rows`;
  expect(await host.run(probe, { DB: ["SQLiteDatabase", "shop"] })).toEqual([
    { id: 1, boss: 2, item: 7 },
    { id: 3, boss: 2, item: null },
  ]);
});
