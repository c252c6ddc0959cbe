const ID = /\b[a-z]+_[0-9a-f]{24}\b/g;

/**
 * Names the requests of a deploy, so that the same one can be found again in another run, where ids and order differ.
 * A point's `label` is its `request` and which one of those it is, `subject` is the name of the resource that the request is about, and
 * `changes` says that it is a mutation of that resource or a poll of one.
 */
export class Points {
  #counts = new Map();
  /** For each id, the name of its resource. */
  #subjects;
  /** For each Operation's id, the method that started it. */
  #methods = new Map();

  constructor(resources) {
    this.#subjects = new Map(resources.map(({ uid, name }) => [uid, name]));
  }

  next({ method, path, body }) {
    const { pathname, searchParams } = new URL(path, "http://host");
    const sent = /resources|uploads$/.test(pathname) && body.length > 0 ? JSON.parse(body) : {};
    const [id] = pathname.match(ID) ?? [];
    const about =
      sent.metadata?.name ??
      sent.name ??
      sent.manifest?.kind ??
      this.#subjects.get(id) ??
      searchParams.get("name") ??
      searchParams.get("form") ??
      /\/resources\/.+\/([^/]+)$/.exec(pathname)?.[1];
    const route = pathname.replace(/^\/apis\/[^/]+\/[^/]+/, "").replace(ID, "{id}");
    const polled = route.startsWith("/operations/") ? `of ${this.#methods.get(id)}` : undefined;
    const request = [method, route, polled, about].filter(Boolean).join(" ");
    const count = (this.#counts.get(request) ?? 0) + 1;
    this.#counts.set(request, count);
    const mutation = method !== "GET" && /^\/resources(?!\/prepare)/.test(route);
    return {
      method,
      about,
      request,
      // How often an Operation is polled varies from run to run.
      repeated: polled !== undefined && count > 1,
      label: `${request} #${count}`,
      subject: /^\/(resources|operations)/.test(route) ? about : undefined,
      changes: mutation || polled !== undefined,
    };
  }

  /** Learns the ids that an answer hands out. */
  learn({ method, about }, { body }) {
    for (const id of body.toString().match(ID) ?? []) {
      if (this.#subjects.has(id)) continue;
      this.#subjects.set(id, about);
      this.#methods.set(id, method);
    }
  }
}
