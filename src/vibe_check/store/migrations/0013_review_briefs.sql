-- The moment at which each review was asked for, and the masked brief that was sent.
ALTER TABLE model_reviews ADD COLUMN kind TEXT NOT NULL DEFAULT 'run';
ALTER TABLE model_reviews ADD COLUMN brief TEXT NOT NULL DEFAULT '';
CREATE INDEX model_reviews_by_time ON model_reviews (started_at);
