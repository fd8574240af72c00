CREATE VIRTUAL TABLE lesson_search USING fts5 (
    terms, content = 'lessons', content_rowid = 'id', tokenize = 'ascii'
);
