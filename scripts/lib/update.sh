# shellcheck shell=bash
# ALTER EXTENSION UPDATE from every release, on a database that is in use. Needs lib/server.sh and a running server.

run_sql() { PGOPTIONS=-cclient_min_messages=warning psql -XAtq -v ON_ERROR_STOP=1 "$@"; }

# Installs "narrow", a made-up release before 0.1.0 that lacks arguments which the library reads.
install_narrow_release() {
  local scripts
  scripts=${server_root:?}$("$PG_CONFIG" --sharedir)/extension/pg_influence
  sed -f tests/update/narrow.sed sql/versions/pg_influence--0.1.0.sql >"$scripts--narrow.sql"
  cp tests/update/widen.sql "$scripts--narrow--0.1.0.sql"
  lend_to_installation "$scripts"--narrow*
}

# Makes the database $1, whose owner is no superuser, and uses the release $2 in it.
create_used_database() {
  createdb --template template0 --owner influence_app "$1"
  run_sql "$1" -o /dev/null -v release="$2" -f tests/update/before.sql
}

require_fresh_catalog() {
  run_sql "$1" -f tests/update/catalog.sql | diff -u --label fresh --label "$1" "$server_root/fresh.catalog" - ||
    { echo "The database $1 differs from a fresh install. Extend the update script in sql/versions." >&2 && exit 1; }
}

check_update_from() {
  local database
  create_used_database "updated_$1" "$1"
  run_sql "updated_$1" -c 'SET ROLE influence_app' -c 'ALTER EXTENSION pg_influence UPDATE'
  require_fresh_catalog "updated_$1"
  createdb --template template0 --owner influence_app "restored_$1"
  pg_dump "updated_$1" | run_sql "restored_$1" -o /dev/null
  require_fresh_catalog "restored_$1"
  for database in "updated_$1" "restored_$1"; do
    run_sql "$database" -c 'CREATE EXTENSION IF NOT EXISTS plpgsql' -c 'CREATE EXTENSION pgtap'
    echo "$database:"
    pg_prove --dbname "$database" tests/update/after.sql
  done
}

check_updates() {
  local release releases
  (cd sql/versions && sha256sum --check --quiet released.sha256) ||
    { echo "A released script must not change." >&2 && exit 1; }
  install_narrow_release
  createdb --template template0 bare
  run_sql bare -c 'DROP EXTENSION plpgsql' -c 'CREATE EXTENSION pg_influence'
  run_sql -c 'CREATE ROLE influence_app' -c 'CREATE ROLE influence_analyst'
  create_used_database fresh "$(run_sql -c "SELECT default_version FROM pg_available_extensions WHERE name = 'pg_influence'")"
  run_sql fresh -f tests/update/catalog.sql >"$server_root/fresh.catalog"
  mapfile -t releases < <(sed -n 's/.* pg_influence--\([0-9.]*\)\.sql$/\1/p' sql/versions/released.sha256)
  for release in narrow "${releases[@]}"; do
    check_update_from "$release"
  done
}
