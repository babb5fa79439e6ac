-- In the job's session, after it: writes its advice to advice.json.
\set SHOW_CONTEXT never
DO $$ BEGIN
  IF to_regclass('pg_temp.advice') IS NULL THEN
    RAISE 'the job made no advice' USING HINT = 'End it with CREATE TEMP TABLE advice AS SELECT ...';
  END IF;
END $$;
SELECT coalesce(json_agg(advice.*), '[]') FROM pg_temp.advice \g (format=unaligned tuples_only=on expanded=off) advice.json
