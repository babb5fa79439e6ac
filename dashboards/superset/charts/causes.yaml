slice_name: Actions a day, from influence and from the background
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: acted_on
  x_axis_time_format: '%b %d'
  metrics: [influence, background]
  groupby: []
  stack: Stack
  show_legend: true
  rich_tooltip: true
  y_axis_format: ',.0f'
  row_limit: 100
uuid: d78f8d8d-fe5c-5687-b7a9-21c04262f3a2
dataset_uuid: d05383d0-68b7-5fee-a70f-4bafef41f6b0
version: 1.0.0
