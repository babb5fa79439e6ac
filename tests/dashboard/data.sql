-- The demo, stopped while posts are still spreading, with ids that a careless query would mangle.
\ir ../../sql/examples/demo.sql

CREATE FUNCTION pg_temp.user_name(id int) RETURNS text LANGUAGE sql
  RETURN CASE id WHEN 2 THEN 'o''brien' WHEN 3 THEN 'dj "ace"' WHEN 5 THEN '100% rye' WHEN 6 THEN 'corp\ann'
                 WHEN 17 THEN '<b>%%s</b> :x {{ 1 }} \''\' ELSE id::text END;
CREATE FUNCTION pg_temp.post_name(id int) RETURNS text LANGUAGE sql
  RETURN CASE id WHEN 1283 THEN 'it''s "50%" \o/' WHEN 1284 THEN '<b>%%s</b> :x {{ 1 }} \''\' ELSE id::text END;

DROP VIEW edges, actions, item_features;
CREATE TABLE edges AS SELECT pg_temp.user_name(followee) AS source, pg_temp.user_name(follower) AS target FROM follows;
CREATE TABLE item_features AS SELECT pg_temp.post_name(post_id) AS item, tag AS feature FROM tags;
CREATE TABLE actions AS
SELECT pg_temp.user_name(user_id) AS node, pg_temp.post_name(post_id) AS item, liked_at AS acted_at
FROM likes WHERE liked_at < '2026-08-03 08:00+00';
ANALYZE;

SELECT calt_train('actions');
CREATE ROLE bi_reader LOGIN;
GRANT SELECT ON calt_model, actions, item_features TO bi_reader;
