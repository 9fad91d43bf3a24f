ALTER TABLE project ADD COLUMN explainer TEXT; -- JSON: its runs, its task card and what was drafted from them
