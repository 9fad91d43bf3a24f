-- The first frame of a take that is not used. NULL where the take lasts as long as its shot.
ALTER TABLE takes ADD COLUMN end_frame INTEGER;

-- QC keeps a list of runs, so that a narrower one erases nothing.
UPDATE project SET qc = json_array(json(qc)) WHERE json_valid(qc);
