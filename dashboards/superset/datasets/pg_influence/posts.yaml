table_name: posts
schema: public
sql: |
  SELECT item::text AS post, min(acted_at) AS first_action FROM actions GROUP BY item
columns:
- {column_name: post, type: TEXT, groupby: true, filterable: true}
- {column_name: first_action, type: TIMESTAMP WITH TIME ZONE, groupby: true, filterable: true}
metrics:
- {metric_name: start, expression: 'min(first_action)'}
uuid: 3feedcdd-17b8-5240-8730-ed7ec16c1f93
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
