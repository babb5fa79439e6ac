table_name: credit
schema: public
sql: |
  {# Items are passed whole, since a recent action may follow an old one. #}
  WITH recent AS (
    SELECT node::text AS node, item::text AS item, min(acted_at)::date AS acted_on FROM actions GROUP BY 1, 2
    HAVING min(acted_at)::date > (SELECT max(acted_at)::date - 30 FROM actions)
  )
  SELECT acted_on, source, credit
  FROM influence_credit('SELECT * FROM actions WHERE item IN ('
         || 'SELECT item FROM actions WHERE acted_at::date > (SELECT max(acted_at)::date - 30 FROM actions))')
  JOIN recent USING (node, item)
columns:
- {column_name: acted_on, type: DATE, is_dttm: true, groupby: true, filterable: true}
- {column_name: source, type: TEXT, groupby: true, filterable: true}
- {column_name: credit, type: DOUBLE PRECISION, groupby: true, filterable: true}
metrics:
- {metric_name: influence, expression: 'sum(credit) FILTER (WHERE source IS NOT NULL)'}
- {metric_name: background, expression: 'sum(credit) FILTER (WHERE source IS NULL)'}
- {metric_name: influenced share, expression: 'sum(CASE WHEN source IS NULL THEN 0 ELSE credit END) / sum(credit)'}
- {metric_name: actions caused, expression: 'sum(credit)'}
uuid: d05383d0-68b7-5fee-a70f-4bafef41f6b0
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
