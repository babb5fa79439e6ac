-- As the writer: locks the table :name against other writers, and fails unless its rows are the companion's to replace.
\set SHOW_CONTEXT never
SET LOCAL lock_timeout = '1min';
SELECT set_config('companion.target', :'name'::regclass::text, true) AS target \gset

DO $$
DECLARE
  target regclass := current_setting('companion.target');
BEGIN
  IF NOT EXISTS (SELECT FROM pg_class WHERE oid = target AND relkind = 'r'
                 AND obj_description(oid, 'pg_class') LIKE 'pg\_influence advice%') THEN
    RAISE '% is not an advice table', target USING HINT = format(
      'If it is a plain table whose rows may all be deleted, run COMMENT ON TABLE %s IS ''pg_influence advice''.', target);
  END IF;
  IF NOT has_table_privilege(target, 'INSERT') OR NOT has_table_privilege(target, 'DELETE') THEN
    RAISE '% may not replace the rows of %', current_user, target USING HINT = 'Grant it INSERT and DELETE.';
  END IF;
  EXECUTE format('LOCK ONLY %s IN SHARE ROW EXCLUSIVE MODE', target);
  IF EXISTS (SELECT FROM pg_constraint WHERE confrelid = target) THEN
    RAISE 'a foreign key refers to %', target USING HINT = 'Replacing the advice could change that table too. Drop the key.';
  END IF;
END $$;
