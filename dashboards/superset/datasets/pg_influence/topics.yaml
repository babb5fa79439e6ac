table_name: topics
schema: public
sql: |
  {# Ids travel as hex, since where_in doubles a % or a backslash. #}
  {% set seeds = filter_values('seed', remove_filter=True) %}
  SELECT rank || '. ' || feature AS topic, gain, spread
  FROM imfs_select(
    {% if seeds %} ARRAY(SELECT node FROM calt_nodes() WHERE encode(convert_to(node, 'UTF8'), 'hex') IN (
      {% for seed in seeds %} '{{ (seed | string).encode().hex() }}' {{ '' if loop.last else ',' }} {% endfor %}))
    {% else %} ARRAY(SELECT node FROM influence_seeds(3))
    {% endif %}, 8)
columns:
- {column_name: topic, type: TEXT, groupby: true, filterable: true}
- {column_name: gain, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: spread, type: DOUBLE PRECISION, groupby: true, filterable: true}
metrics:
- {metric_name: expected reach, expression: max(spread)}
uuid: 1ccdc12c-07e8-5fe8-9295-856fb681ca5e
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
