-- The extension's objects without their OIDs: definitions, comments, owners, privileges and dependencies.
SELECT extversion, extrelocatable, extconfig FROM pg_extension WHERE extname = 'pg_influence';

SELECT pg_describe_object(classid, objid, 0) AS member, obj_description(objid, classid::regclass::name), CASE classid
    WHEN 'pg_proc'::regclass THEN (
      SELECT concat_ws(' ', CASE prokind WHEN 'a' THEN pg_get_function_arguments(oid) ELSE pg_get_functiondef(oid) END,
                       (SELECT a FROM pg_aggregate a WHERE aggfnoid = objid), proowner::regrole, proacl)
      FROM pg_proc WHERE oid = objid)
    WHEN 'pg_type'::regclass THEN (
      SELECT concat_ws(' ', to_jsonb(t) - '{oid,typnamespace,typrelid,typelem,typarray}'::text[], (
        SELECT array_agg((attnum, attname, format_type(atttypid, atttypmod)) ORDER BY attnum) FROM pg_attribute WHERE attrelid = typrelid))
      FROM pg_type t WHERE oid = objid)
    WHEN 'pg_cast'::regclass THEN (SELECT (castfunc::regprocedure, castcontext, castmethod)::text FROM pg_cast WHERE oid = objid)
    WHEN 'pg_event_trigger'::regclass THEN (SELECT (evtevent, evtenabled, evttags)::text FROM pg_event_trigger WHERE oid = objid)
  END,
  array(SELECT format('%s %s', deptype, pg_describe_object(refclassid, refobjid, refobjsubid)) FROM pg_depend needs
        WHERE (needs.classid, needs.objid) = (members.classid, members.objid) ORDER BY 1)
FROM pg_depend members
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'pg_influence') ORDER BY member;
