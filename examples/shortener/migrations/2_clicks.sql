-- A queue may deliver a message twice, so each click is a row under its message's id.
CREATE TABLE clicks (
  id TEXT PRIMARY KEY,
  slug TEXT NOT NULL
);
CREATE INDEX clicks_by_slug ON clicks (slug);
