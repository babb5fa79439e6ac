slice_name: Top seeds
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [rank, node, gain, spread, sampling_error]
  order_by_cols: ['["rank", true]']
  row_limit: 100
  show_cell_bars: false
  allow_render_html: false
  column_config:
    gain: {d3NumberFormat: ',.1f', d3SmallNumberFormat: ',.2f', showCellBars: true}
    spread: {d3NumberFormat: ',.1f', d3SmallNumberFormat: ',.2f', showCellBars: false}
    sampling_error: {d3NumberFormat: ',.1f', d3SmallNumberFormat: ',.2f', showCellBars: false}
uuid: 9b999c92-2c23-5df4-8d80-e0254faf318d
dataset_uuid: 8e6cfb32-4e8f-5137-982b-e7c1e844056a
version: 1.0.0
