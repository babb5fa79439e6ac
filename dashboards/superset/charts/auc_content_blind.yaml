slice_name: Without content
viz_type: big_number_total
params: {viz_type: big_number_total, metric: content-blind AUC, y_axis_format: .3f, subheader: AUC of a content-blind
    model, header_font_size: 0.5, subheader_font_size: 0.2}
uuid: 1a2600b9-297a-54f4-bd41-3298c03116c6
dataset_uuid: aa9f04e5-20cd-57a7-9bb2-00a71f213078
version: 1.0.0
