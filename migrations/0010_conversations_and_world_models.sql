-- No table changes. From this format on, a shot may hold a conversation, a counter may have ranges, and a take may come
-- from a world model. An earlier Shotlock would drop the first and misread the others, so it must refuse the project.
UPDATE project SET revision = revision;
