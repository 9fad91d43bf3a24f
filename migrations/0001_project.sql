-- Columns marked JSON hold types from the model crate. Times are milliseconds since 1970.

CREATE TABLE project (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    settings TEXT NOT NULL, -- JSON
    look TEXT NOT NULL, -- JSON
    lock INTEGER REFERENCES locks (number),
    qc TEXT, -- JSON: the last run
    revision INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A removed shot keeps its row, so that its takes stay and its id is not used again.
CREATE TABLE shots (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    position INTEGER NOT NULL,
    removed INTEGER NOT NULL DEFAULT 0,
    body TEXT NOT NULL, -- JSON
    flag TEXT -- JSON
) STRICT;
CREATE INDEX shots_in_order ON shots (position);

CREATE TABLE sheets (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE locks (
    number INTEGER PRIMARY KEY,
    frozen TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE takes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    shot INTEGER NOT NULL REFERENCES shots (key),
    variant TEXT NOT NULL DEFAULT '',
    role TEXT NOT NULL DEFAULT 'clip',
    media TEXT NOT NULL,
    original TEXT, -- the file as it came, where it had to be converted
    info TEXT NOT NULL, -- JSON
    generator TEXT NOT NULL,
    source TEXT,
    parent INTEGER REFERENCES takes (id),
    recipe TEXT, -- JSON
    licence TEXT,
    dollars REAL NOT NULL DEFAULT 0,
    verdict TEXT CHECK (verdict IN ('picked', 'rejected')),
    first_frame INTEGER NOT NULL DEFAULT 0,
    created_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX takes_by_shot ON takes (shot, verdict);
CREATE INDEX takes_by_media ON takes (media);
CREATE UNIQUE INDEX one_pick_a_slot ON takes (shot, variant, role) WHERE verdict = 'picked';

CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    take INTEGER NOT NULL REFERENCES takes (id),
    body TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX notes_by_take ON notes (take);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER NOT NULL,
    rank INTEGER NOT NULL, -- the lowest runs first
    shot INTEGER NOT NULL REFERENCES shots (key),
    parent INTEGER REFERENCES takes (id),
    generator TEXT NOT NULL,
    frames INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    progress REAL NOT NULL DEFAULT 0,
    error TEXT,
    take INTEGER REFERENCES takes (id),
    token TEXT, -- names the one worker that may finish it
    lease_ends_ms INTEGER,
    started_ms INTEGER,
    finished_ms INTEGER,
    recipe TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX jobs_by_state ON jobs (state, rank);
CREATE INDEX jobs_by_shot ON jobs (shot, state);

CREATE TABLE waivers (
    finding TEXT PRIMARY KEY,
    reason TEXT NOT NULL
) STRICT;

CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    format INTEGER NOT NULL,
    at_ms INTEGER NOT NULL,
    who TEXT NOT NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    target INTEGER REFERENCES history (number), -- the edit that an undo or a redo acted on
    version TEXT UNIQUE, -- a person's name for the project as it stood after this entry
    changes TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX history_by_kind ON history (kind, undone);

CREATE TABLE history_shots (
    shot TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES history (number),
    PRIMARY KEY (shot, entry)
) STRICT, WITHOUT ROWID;

-- What the inbox has already made a take of.
CREATE TABLE inbox (
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    stamp TEXT NOT NULL, -- size and time, which spare hashing it again
    PRIMARY KEY (path, hash)
) STRICT;
