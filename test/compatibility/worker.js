const text = (bytes) => new Response(bytes).text();

export default {
  /** A PUT stores its body in each kind of storage. Every request is answered with what they hold. */
  async fetch(request, env) {
    if (request.method === "PUT") {
      const value = await request.text();
      await env.KV.put("key", value, { metadata: { kind: "fixture" } });
      await env.FILES.put("folder/object", value, { contentType: "text/plain" });
      await env.DB.execute("INSERT INTO notes VALUES (?)", [value]);
      await env.DEAD.send(value);
    }
    const [entry, object] = [await env.KV.getWithMetadata("key"), await env.FILES.get("folder/object")];
    return Response.json({
      kv: [await text(entry.value), entry.metadata],
      bucket: [await text(object.body), object.contentType],
      sql: (await env.DB.query("SELECT text FROM notes")).rows,
      queue: await text(await env.KV.get("delivered")),
    });
  },
  async queue({ messages }, env) {
    await env.KV.put("delivered", messages[0].body);
  },
  scheduled() {},
};

export class Counter {}

export class Flow {
  run() {}
}
