import type { Env, ExecutionContext, ExportedHandler } from "./worker.env";

const DAY = 24 * 60 * 60 * 1000;
const decoder = new TextDecoder();

async function list(env: Env): Promise<Response> {
  const { rows } = await env.DB.query(
    `SELECT slug, url, (SELECT count(*) FROM clicks WHERE clicks.slug = links.slug) AS clicks
     FROM links ORDER BY created_at DESC LIMIT 100`,
  );
  return Response.json(rows);
}

async function shorten(request: Request, env: Env): Promise<Response> {
  const url = await request.text();
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    return new Response("That is not a web address.", { status: 400 });
  const slug = crypto.randomUUID().replaceAll("-", "").slice(0, 10);
  await env.DB.execute("INSERT INTO links (slug, url, created_at) VALUES (?, ?, ?)", [slug, url, Date.now()]);
  return Response.json({ slug }, { status: 201 });
}

async function follow(slug: string, env: Env, context: ExecutionContext): Promise<Response> {
  const cached = await env.CACHE.get(slug);
  const url = cached
    ? decoder.decode(cached)
    : (await env.DB.query("SELECT url FROM links WHERE slug = ?", [slug])).rows[0]?.url;
  if (typeof url !== "string") return new Response("No such link.", { status: 404 });
  if (!cached) context.waitUntil(env.CACHE.put(slug, url, { expirationTtlSeconds: 3600 }));
  context.waitUntil(env.CLICKS.send(slug));
  return Response.redirect(url, 302);
}

export default {
  fetch(request, env, context) {
    const { origin, pathname } = new URL(request.url);
    // Only lane v2 takes "/" for index.html by itself.
    if (pathname === "/") return Response.redirect(`${origin}/index.html`, 302);
    if (pathname === "/links") return request.method === "POST" ? shorten(request, env) : list(env);
    return /^\/\w{10}$/.test(pathname)
      ? follow(pathname.slice(1), env, context)
      : new Response("Not found.", { status: 404 });
  },

  async queue({ messages }, env) {
    const sql = "INSERT OR IGNORE INTO clicks (id, slug) VALUES (?, ?)";
    await env.DB.transaction(messages.map(({ id, body }) => ({ sql, params: [id, decoder.decode(body)] })));
  },

  async scheduled({ scheduledTime }, env) {
    await env.DB.transaction([
      { sql: "DELETE FROM links WHERE created_at < ?", params: [scheduledTime - env.KEEP_DAYS * DAY] },
      { sql: "DELETE FROM clicks WHERE slug NOT IN (SELECT slug FROM links)" },
    ]);
  },
} satisfies ExportedHandler<Env>;
