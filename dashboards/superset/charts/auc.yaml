slice_name: Model quality
viz_type: big_number_total
params: {viz_type: big_number_total, metric: AUC, y_axis_format: .3f, subheader: AUC on the latest actions, header_font_size: 0.5,
  subheader_font_size: 0.2}
uuid: fc5c3527-f37a-5b70-ae2e-477950918905
dataset_uuid: aa9f04e5-20cd-57a7-9bb2-00a71f213078
version: 1.0.0
