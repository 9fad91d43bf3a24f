-- Sums of money are in millionths of a dollar.

ALTER TABLE takes ADD COLUMN embedded TEXT; -- JSON: what the program that made an imported file wrote into it

CREATE INDEX keyframes_by_shot ON takes (shot) WHERE role = 'keyframe';

-- One for each time that a job was sent, or may have been.
CREATE TABLE tickets (
    nonce TEXT PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs (id),
    body TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX tickets_by_id ON tickets (body ->> 'id');

ALTER TABLE jobs ADD COLUMN role TEXT NOT NULL DEFAULT 'clip';
ALTER TABLE jobs ADD COLUMN slurm INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN owner TEXT; -- the installation and the copy that may run it; NULL for any
ALTER TABLE jobs ADD COLUMN host TEXT; -- where it runs now
ALTER TABLE jobs ADD COLUMN note TEXT;
ALTER TABLE jobs ADD COLUMN ticket TEXT; -- the nonce of the one that still counts
ALTER TABLE jobs ADD COLUMN losses INTEGER NOT NULL DEFAULT 0; -- how often a server has lost it
ALTER TABLE jobs ADD COLUMN price INTEGER DEFAULT 0; -- NULL where it is not known
ALTER TABLE jobs ADD COLUMN held INTEGER NOT NULL DEFAULT 0; -- reserved for the purchase under way
ALTER TABLE jobs ADD COLUMN spent INTEGER NOT NULL DEFAULT 0;
CREATE INDEX jobs_in_line ON jobs (generator, slurm, rank) WHERE state = 'queued';
CREATE INDEX jobs_by_end ON jobs (finished_ms);

-- The sum of held and spent, so that claiming a job reads no other.
ALTER TABLE project ADD COLUMN committed INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER jobs_commit_money AFTER UPDATE OF held, spent ON jobs
WHEN new.held + new.spent != old.held + old.spent BEGIN
    UPDATE project SET committed = committed + new.held + new.spent - old.held - old.spent;
END;

-- Nothing is sent to a generator, or with a host to that server of its pool, before this time.
CREATE TABLE gates (
    generator TEXT NOT NULL,
    host TEXT NOT NULL,
    opens_ms INTEGER NOT NULL,
    PRIMARY KEY (generator, host)
) STRICT;
