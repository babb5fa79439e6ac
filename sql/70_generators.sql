CREATE TYPE calt_generated_edge AS (source bigint, target bigint);
CREATE FUNCTION calt_holme_kim(
  nodes bigint, links bigint DEFAULT 15, triangle_probability float8 DEFAULT 0.2, random_seed bigint DEFAULT 0
) RETURNS SETOF calt_generated_edge AS 'MODULE_PATHNAME' LANGUAGE c STABLE;
COMMENT ON FUNCTION calt_holme_kim(bigint, bigint, float8, bigint)
  IS 'the edges, in both directions, of a random graph that resembles a social network';

