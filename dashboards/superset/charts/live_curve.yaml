slice_name: 'Live post: users so far, and the forecast with its 90% range'
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  # On a numeric axis, Superset would stack the band sideways.
  x_axis: moment
  x_axis_time_format: '%b %d %H:%M'
  markerSize: 4
  metrics: [users, users__yhat, users__yhat_lower, users__yhat_upper]
  groupby: []
  opacity: 0.2
  show_legend: false
  rich_tooltip: true
  y_axis_format: ',.0f'
  row_limit: 100
uuid: 119ba81a-4cb1-5681-bcb3-8d8686086581
dataset_uuid: 6ae28d4b-4d16-53c1-8340-4df300b71980
version: 1.0.0
