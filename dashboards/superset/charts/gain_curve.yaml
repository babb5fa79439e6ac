slice_name: 'Gain curve: reach as topics are added'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: topic
  metrics: [expected reach]
  groupby: []
  x_axis_sort_asc: true
  markerEnabled: true
  markerSize: 8
  show_value: true
  show_legend: false
  y_axis_format: ',.1f'
  xAxisLabelRotation: 45
  row_limit: 100
uuid: f6521ec3-458c-5a7d-a57f-c238df8feb05
dataset_uuid: 1ccdc12c-07e8-5fe8-9295-856fb681ca5e
version: 1.0.0
