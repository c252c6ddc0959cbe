import { canonicalJson, sha256 } from "../../forms/json";
import { Refusal } from "../refusal";

export const MAX_PAGE_SIZE = 100;
export const PAGING = { limit: "string?", cursor: "string?" } as const;

interface Query {
  readonly limit?: string;
  readonly cursor?: string;
}

/**
 * One page of items, sorted by id. A cursor is a hash of the filters and then the last id, so it fits no other query.
 */
export function pageOf<Item>(
  items: readonly Item[],
  { limit = String(MAX_PAGE_SIZE), cursor, ...filters }: Query,
  idOf: (item: Item) => string,
  render: (item: Item) => object,
): object {
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > MAX_PAGE_SIZE) {
    throw new Refusal("badRequest", `limit must be from 1 to ${MAX_PAGE_SIZE}.`);
  }
  const prefix = sha256(canonicalJson(filters)).slice(0, 16);
  if (cursor !== undefined && !cursor.startsWith(prefix)) {
    throw new Refusal("badRequest", "The cursor was not issued for these filters.");
  }
  const after = cursor?.slice(prefix.length) ?? "";
  const rest = items.filter((item) => idOf(item) > after).sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
  const page = rest.slice(0, Number(limit));
  return {
    items: page.map(render),
    nextCursor: rest.length > page.length ? prefix + idOf(page[page.length - 1]) : null,
  };
}
