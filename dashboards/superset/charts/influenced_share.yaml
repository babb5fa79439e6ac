slice_name: Due to influence
viz_type: big_number_total
params:
  viz_type: big_number_total
  metric: influenced share
  y_axis_format: .1%
  subheader: of the last 30 days' actions
  header_font_size: 0.5
  subheader_font_size: 0.2
uuid: 40029a3b-a26a-5928-a296-5b04da81c502
dataset_uuid: d05383d0-68b7-5fee-a70f-4bafef41f6b0
version: 1.0.0
