-- The story state that a take shows, which never changes. `variant` follows from it and from the story as it is now.
ALTER TABLE takes ADD COLUMN state TEXT NOT NULL DEFAULT '';
DROP INDEX one_pick_a_slot;
CREATE UNIQUE INDEX one_pick_a_slot ON takes (shot, state, role) WHERE verdict = 'picked';
CREATE INDEX takes_by_slot ON takes (shot, variant, role, verdict);
CREATE INDEX takes_in_a_story ON takes (shot) WHERE state != '' OR variant != '';

CREATE TABLE lines (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL -- JSON
) STRICT;
