slice_name: Most influential in the last 30 days
viz_type: table
params:
  viz_type: table
  query_mode: aggregate
  groupby: [source]
  metrics: [actions caused]
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: source, operator: IS NOT NULL}
  order_desc: true
  row_limit: 10
  allow_render_html: false
  column_config:
    actions caused: {d3NumberFormat: ',.1f', d3SmallNumberFormat: ',.1f', showCellBars: true}
uuid: a53bbd66-d9af-5561-8a77-e8a52a4d9910
dataset_uuid: d05383d0-68b7-5fee-a70f-4bafef41f6b0
version: 1.0.0
