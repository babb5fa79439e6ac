-- Prints the rows that are missing from the advice, or should not be in it.
SET search_path = "it's $a";
WITH expected AS (SELECT "from :a"::text, kinds, code::text FROM "who ""follows"" $1" WHERE kind = 'friend'),
     found AS (SELECT "the ""node"" :x", kinds, code FROM ":rows ""b"" $$")
(TABLE expected EXCEPT ALL TABLE found) UNION ALL (TABLE found EXCEPT ALL TABLE expected);
