table_name: nodes
schema: public
sql: |
  SELECT node AS seed, out_degree FROM calt_nodes()
columns:
- {column_name: seed, type: TEXT, groupby: true, filterable: true}
- {column_name: out_degree, type: BIGINT, groupby: true, filterable: true}
metrics:
- {metric_name: followers, expression: max(out_degree)}
uuid: 0cbcec52-8e5c-50f8-b338-4f78d0dc2018
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
