slice_name: Forecast
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [item, hours, low, median, high]
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: hours, operator: '>=', comparator: 0}
  order_by_cols: ['["hours", true]']
  row_limit: 100
  show_cell_bars: false
  allow_render_html: false
  column_config:
    hours: {d3NumberFormat: ',.0f', d3SmallNumberFormat: ',.0f', showCellBars: false}
    low: {d3NumberFormat: ',.0f', d3SmallNumberFormat: ',.0f', showCellBars: false}
    median: {d3NumberFormat: ',.0f', d3SmallNumberFormat: ',.0f', showCellBars: false}
    high: {d3NumberFormat: ',.0f', d3SmallNumberFormat: ',.0f', showCellBars: false}
uuid: 9b4b9636-f47d-5cf5-a935-869db79c1c82
dataset_uuid: 6ae28d4b-4d16-53c1-8340-4df300b71980
version: 1.0.0
