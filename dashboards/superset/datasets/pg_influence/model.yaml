table_name: model
schema: public
sql: |
  SELECT auc, auc_content_blind FROM calt_info()
columns:
- {column_name: auc, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: auc_content_blind, type: DOUBLE PRECISION, groupby: true, filterable: true}
metrics:
- {metric_name: AUC, expression: max(auc)}
- {metric_name: content-blind AUC, expression: max(auc_content_blind)}
uuid: aa9f04e5-20cd-57a7-9bb2-00a71f213078
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
