# Takes from the script of 0.1.0 the arguments that widen.sql adds.
s/^\(CREATE FUNCTION calt_edges(\).*/\1)/
s/^\(CREATE FUNCTION influence_trials(actions text, model regclass DEFAULT NULL\).*/\1)/
/^CREATE FUNCTION calt_\(predict\|evaluate\)(/,/^)/ {
  s/model regclass DEFAULT NULL,/model regclass DEFAULT NULL/
  /as_of/d
}
