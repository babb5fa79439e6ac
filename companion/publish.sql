-- As the writer, in the transaction of check_table.sql: replaces the rows of :target with those of advice.json.
--
-- DELETE lets readers see the old rows until the commit, which TRUNCATE would not. COPY does not work under row security.
\set rows `cat advice.json`
SELECT string_agg(quote_ident(name), ', ') AS columns FROM json_object_keys(:'rows'::json -> 0) name \gset
\if :{?columns}
  DELETE FROM ONLY :target;
  INSERT INTO :target (:columns) SELECT :columns FROM json_populate_recordset(CAST(NULL AS :target), :'rows');
\else
  DO $$ BEGIN RAISE 'the advice has no rows' USING HINT = 'Row security may be hiding the job''s input from the reader.'; END $$;
\endif
