table_name: seeds
schema: public
sql: |
  SELECT rank, node, gain, spread, sampling_error FROM influence_seeds(10)
columns:
- {column_name: rank, type: BIGINT, groupby: true, filterable: true}
- {column_name: node, type: TEXT, groupby: true, filterable: true}
- {column_name: gain, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: spread, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: sampling_error, type: DOUBLE PRECISION, groupby: true, filterable: true}
metrics: []
uuid: 8e6cfb32-4e8f-5137-982b-e7c1e844056a
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
