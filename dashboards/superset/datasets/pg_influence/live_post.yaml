table_name: live_post
schema: public
sql: |
  {# The id travels as hex, which no layer of Superset escapes. #}
  {% set picked = filter_values('post', remove_filter=True) %}
  WITH clock AS (SELECT max(acted_at)::timestamptz AS as_of FROM actions),
  live AS (
    {% if picked %} SELECT convert_from(decode('{{ (picked[0] | string).encode().hex() }}', 'hex'), 'UTF8') AS id
    {% else %} SELECT item::text AS id FROM actions, clock WHERE acted_at > as_of - interval '1 day'
               GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1
    {% endif %}
  ),
  past AS (
    SELECT extract(epoch FROM min(acted_at) - as_of)::float8 / 3600 AS hours
    FROM actions, live, clock WHERE item::text = id GROUP BY node, as_of
  ),
  span AS (SELECT min(hours) AS began FROM past HAVING count(*) > 0),
  ahead AS (
    SELECT step * ceil(greatest(extract(epoch FROM median_delay)::float8 / 3600, -began / 8, 1)) AS hours
    FROM calt_info(), span, generate_series(1, 8) step
  ),
  curve AS (
    SELECT began * step / 48 AS hours, count(*) AS so_far
    FROM span, generate_series(0, 48) step, past WHERE past.hours <= greatest(began * step / 48, began) GROUP BY 1
  )
  SELECT id AS item, hours, as_of + hours * interval '1 hour' AS moment, so_far,
         at_present AS low, at_present AS median, at_present AS high
  FROM live, clock, curve, LATERAL (SELECT CASE WHEN hours = 0 THEN so_far END AS at_present) present
  UNION ALL
  SELECT item, hours, as_of + hours * interval '1 hour', NULL, low, median, high
  FROM live, clock, ahead,
       influence_forecast('SELECT * FROM actions WHERE item::text = ' || quote_literal(id),
                          as_of => as_of, within => hours * interval '1 hour')
columns:
- {column_name: item, type: TEXT, groupby: true, filterable: true}
- {column_name: hours, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: moment, type: TIMESTAMP WITH TIME ZONE, is_dttm: true, groupby: true, filterable: true}
- {column_name: so_far, type: BIGINT, groupby: true, filterable: true}
- {column_name: low, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: median, type: DOUBLE PRECISION, groupby: true, filterable: true}
- {column_name: high, type: DOUBLE PRECISION, groupby: true, filterable: true}
# Superset draws series with these endings as a forecast and its band.
metrics:
- {metric_name: users, expression: 'max(so_far)'}
- {metric_name: users__yhat, expression: 'max(median)'}
- {metric_name: users__yhat_lower, expression: 'max(low)'}
- {metric_name: users__yhat_upper, expression: 'max(high)'}
uuid: 6ae28d4b-4d16-53c1-8340-4df300b71980
database_uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
