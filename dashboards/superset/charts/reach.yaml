slice_name: Reach
viz_type: big_number_total
params: {viz_type: big_number_total, metric: expected reach, y_axis_format: ',.1f', subheader: 'users, with all
    of these topics', header_font_size: 0.5, subheader_font_size: 0.2}
uuid: 139c54d8-8c10-55c9-8ef6-8b5a3e668a8f
dataset_uuid: 1ccdc12c-07e8-5fe8-9295-856fb681ca5e
version: 1.0.0
