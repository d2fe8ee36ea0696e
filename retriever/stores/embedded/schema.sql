PRAGMA journal_mode = WAL;

-- `weight` is the default weight, once one has been set. `formulas` is the next formula's number.
CREATE TABLE state (commits INTEGER NOT NULL, occurrences INTEGER NOT NULL, formulas INTEGER NOT NULL, weight REAL);
INSERT INTO state VALUES (0, 0, 0, NULL);
CREATE TABLE segments (name TEXT PRIMARY KEY, first INTEGER, last INTEGER, rows INTEGER, files TEXT);
CREATE TABLE formulas (key INTEGER PRIMARY KEY, number INTEGER NOT NULL);
CREATE TABLE dead (number INTEGER PRIMARY KEY);
CREATE TABLE stamps (source TEXT PRIMARY KEY, stamp TEXT NOT NULL);
CREATE TABLE places (place INTEGER PRIMARY KEY, source TEXT NOT NULL, document TEXT NOT NULL, UNIQUE (source, document));

-- Occurrences are found by their formula's number, not its key, so that new rows go at the end of each index.
CREATE TABLE occurrences (
    serial INTEGER PRIMARY KEY, key INTEGER NOT NULL, number INTEGER NOT NULL, place INTEGER NOT NULL,
    checksum INTEGER NOT NULL, id TEXT NOT NULL UNIQUE, formula TEXT NOT NULL,
    title TEXT, url TEXT, visual_id TEXT, post_id TEXT, thread_id TEXT, context TEXT, line INTEGER
);
CREATE INDEX by_number ON occurrences (number);
CREATE INDEX by_visual_id ON occurrences (number, visual_id) WHERE visual_id != '';
CREATE INDEX by_place ON occurrences (place);

CREATE VIRTUAL TABLE words USING fts5 (title, context, content = '', tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TRIGGER words_deleted AFTER DELETE ON occurrences WHEN old.title != '' OR old.context != '' BEGIN
    INSERT INTO words (words, rowid, title, context) VALUES ('delete', old.serial, old.title, old.context);
END;
