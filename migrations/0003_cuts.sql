-- The cut named main has no row until it is edited.
CREATE TABLE cuts (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL -- JSON
) STRICT;
