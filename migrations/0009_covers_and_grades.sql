-- No table changes. From this format on, a cut may hold covers, grades, keys and markers, and an entry of the history
-- holds only the parts of a cut that it changed. An earlier Shotlock can read neither, so it must refuse the project.
UPDATE project SET revision = revision;
