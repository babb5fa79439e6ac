-- A generated campaign log: 2,000 users who follow each other and like 1,500 tagged posts.
--
-- Influence is planted. Football and politics are the most common tags, but gardening, baking and jazz travel
-- furthest. Chance comes from hashes, so every run makes the same rows.

CREATE FUNCTION pg_temp.chance(VARIADIC parts text[]) RETURNS float8 LANGUAGE sql IMMUTABLE
  AS $$ SELECT (hashtextextended(array_to_string(parts, ' '), 0) & 4294967295) / 4294967296.0::float8 $$;

CREATE TEMP TABLE planted (tag text, popularity float8, strength float8, words text[]);
INSERT INTO planted VALUES
  ('football',  0.30, 0.1, '{goal,league,match,striker,penalty,coach,stadium,referee}'),
  ('politics',  0.28, 0.1, '{election,minister,vote,parliament,debate,policy,campaign,senate}'),
  ('movies',    0.22, 0.3, '{film,director,actor,trailer,cinema,sequel,screenplay,premiere}'),
  ('travel',    0.20, 0.4, '{flight,hotel,beach,passport,island,luggage,tour,museum}'),
  ('gaming',    0.18, 0.3, '{console,level,quest,controller,multiplayer,boss,arcade,puzzle}'),
  ('fitness',   0.16, 0.5, '{workout,gym,muscle,stretch,cardio,protein,squat,marathon}'),
  ('fashion',   0.16, 0.2, '{dress,runway,denim,jacket,boutique,fabric,scarf,tailor}'),
  ('science',   0.14, 0.6, '{telescope,experiment,molecule,laboratory,genome,physics,fossil,theory}'),
  ('gardening', 0.14, 3.0, '{soil,compost,tomato,seedling,prune,rose,greenhouse,mulch}'),
  ('baking',    0.13, 2.4, '{sourdough,oven,flour,yeast,pastry,butter,crust,knead}'),
  ('jazz',      0.12, 1.9, '{saxophone,trumpet,swing,improvise,quartet,piano,bebop,chord}'),
  ('cycling',   0.10, 0.8, '{bicycle,pedal,helmet,gravel,saddle,climb,tyre,peloton}');

-- Users with small numbers have the most followers.
CREATE TABLE follows AS
SELECT DISTINCT follower, followee
FROM generate_series(1, 2000) follower, generate_series(1, 8) pick,
     LATERAL (SELECT 1 + floor(2000 * pg_temp.chance('follows', follower::text, pick::text) ^ 2.5)::int) f (followee)
WHERE follower <> followee;

CREATE TABLE tags AS
SELECT post_id, tag FROM generate_series(1, 1500) post_id, planted
WHERE pg_temp.chance('tags', post_id::text, tag) < popularity;

CREATE TABLE posts AS
SELECT post_id, string_agg(words[1 + floor(8 * pg_temp.chance('word', post_id::text, tag, place::text))], ' '
                           ORDER BY tag, place) AS body
FROM tags JOIN planted USING (tag), generate_series(1, 12) place
GROUP BY post_id;

CREATE TEMP TABLE interests AS
SELECT user_id, tag, strength FROM generate_series(1, 2000) user_id, planted
WHERE pg_temp.chance('interest', user_id::text, tag) < 1.5 * popularity;

-- Three users find each post on their own. It then spreads for up to six steps.
CREATE TABLE likes AS
SELECT DISTINCT 1 + floor(2000 * pg_temp.chance('finds', post_id::text, pick::text) ^ 3)::int AS user_id, post_id,
       timestamptz '2026-01-01 00:00+00' + post_id * interval '4 hours' AS liked_at, 0 AS step
FROM generate_series(1, 1500) post_id, generate_series(1, 3) pick;
ANALYZE follows, tags, interests;

DO $$
BEGIN
  FOR next_step IN 1..6 LOOP
    ANALYZE likes;
    INSERT INTO likes
    WITH exposed AS (
      SELECT follower AS user_id, post_id, max(liked_at) AS seen_at, count(*) AS friends
      FROM likes JOIN follows ON followee = user_id
      WHERE step = next_step - 1
      GROUP BY 1, 2
    )
    SELECT user_id, post_id, seen_at + interval '10 hours' * (0.1 + pg_temp.chance('delay', user_id::text, post_id::text)), next_step
    FROM exposed
    LEFT JOIN (tags JOIN interests USING (tag)) USING (user_id, post_id)
    WHERE NOT EXISTS (SELECT FROM likes l WHERE l.user_id = exposed.user_id AND l.post_id = exposed.post_id)
    GROUP BY user_id, post_id, seen_at, friends
    HAVING pg_temp.chance('likes', user_id::text, post_id::text, next_step::text)
           < friends * (0.015 + 0.07 * coalesce(sum(strength), 0));
  END LOOP;
END
$$;
ALTER TABLE likes DROP step;
DROP TABLE planted, interests;
DROP FUNCTION pg_temp.chance;

-- Under these names and columns, every function finds its sources by default.
CREATE VIEW edges AS SELECT followee AS source, follower AS target FROM follows;
CREATE VIEW actions AS SELECT user_id AS node, post_id AS item, liked_at AS acted_at FROM likes;
CREATE VIEW item_features AS SELECT post_id AS item, tag AS feature FROM tags;
CREATE VIEW texts AS SELECT post_id AS item, body FROM posts;
