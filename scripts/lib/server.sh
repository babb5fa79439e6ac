# shellcheck shell=bash
# A throw-away PostgreSQL with the extension, which touches neither an existing cluster nor the installation.
#
# PostgreSQL finds its files relative to its own program, so a copy of the program beside links to the rest is a
# private installation, and the extension goes into that.

build_dir=${BUILD_DIR:-$PWD/build}

# Builds the given CMake targets, or all of them, with each folder as one file. CMAKE_OPTIONS adds to the configuration.
build() {
  local options
  read -ra options <<<"${CMAKE_OPTIONS:-}"
  cmake -S . -B "$build_dir" -DPG_CONFIG="$PG_CONFIG" -DCMAKE_UNITY_BUILD=ON "${options[@]}" >/dev/null
  cmake --build "$build_dir" --parallel "$(nproc)" --target "${@:-all}" | sed -n '/^\[/!p'
}

# Builds the targets after $1 with Clang and the sanitizers $1, in the folder $sanitized. Clang takes a tenth of GCC's time.
build_sanitized() {
  sanitized=$build_dir/sanitize-${1%%,*}
  CXX=clang++ build_dir=$sanitized \
    CMAKE_OPTIONS="-DINFLUENCE_TESTS=ON -DCMAKE_BUILD_TYPE=None -DINFLUENCE_SANITIZE=$1" build "${@:2}"
}

# Clang 14's sanitizers crash at random under the address randomisation of newer kernels.
run_sanitized() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

# PostgreSQL refuses to run as root.
as_server_user() {
  if ((EUID == 0)); then
    (cd / && setpriv --reuid=nobody --regid=nogroup --clear-groups "$@")
  else
    "$@"
  fi
}

# conda-forge's programs look only where they were installed. So that installation gets links to the given files
# until the servers are removed. This fails, and overwrites nothing, if it has the extension already.
lend_to_installation() {
  local file
  [[ $("$server_bin/pg_config" --sharedir) != "$server_root"/* ]] || return 0
  for file in "$@"; do
    ln -s "$file" "${file#"$server_root"}"
    lent_files+=("${file#"$server_root"}")
  done
}
lent_files=()

# Makes $server_root, a private installation whose programs are in $server_bin. The extension comes from the build, or
# from the DESTDIR that INFLUENCE_STAGED names.
install_privately() {
  local directory
  [[ -n ${server_root:-} ]] || server_root=$(mktemp -d /tmp/pg_influence.XXXXXX)
  trap remove_servers EXIT
  for directory in "$("$PG_CONFIG" --sharedir)" "$("$PG_CONFIG" --pkglibdir)"; do
    mkdir -p "$server_root$directory"
    cp -rs "$directory/." "$server_root$directory"
  done
  find "$server_root" -name 'pg_influence*' -type l -delete
  directory=$("$PG_CONFIG" --bindir)
  server_bin=$server_root$directory
  mkdir -p "$server_bin"
  cp -s "$directory"/* "$server_bin"
  cp --remove-destination "$directory"/{postgres,initdb,pg_ctl,pg_config} "$server_bin"
  if [[ -n ${INFLUENCE_STAGED:-} ]]; then
    cp -r "$INFLUENCE_STAGED/." "$server_root"
  else
    DESTDIR=$server_root cmake --install "$build_dir" >/dev/null
  fi
  lend_to_installation "$server_root$("$PG_CONFIG" --sharedir)"/extension/pg_influence* \
    "$server_root$("$PG_CONFIG" --pkglibdir)"/pg_influence*
  ((EUID != 0)) || chown -hR nobody:nogroup "$server_root"
  PATH=$directory:$PATH
  export server_root server_bin
}

# With page checksums, since pg_upgrade wants both sides alike and the default changed in PostgreSQL 18.
create_cluster() {
  as_server_user "$server_bin/initdb" -D "$server_root/$1" -U postgres -A trust -E UTF8 --no-locale -k -N >/dev/null
}

# Starts the server $1, with its socket in its data directory. Further arguments are lines for postgresql.conf.
start_server() {
  local data=$server_root/$1
  [[ -d $data ]] || create_cluster "$1"
  shift
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$data'" "fsync = off" "$@" >>"$data/postgresql.conf"
  as_server_user "$server_bin/pg_ctl" -D "$data" -l "$data/log" -s -w start
}

stop_server() {
  [[ ! -f $server_root/$1/postmaster.pid ]] || as_server_user "$server_bin/pg_ctl" -D "$server_root/$1" -s -m "${2:-fast}" stop
}

# Starts the server "standby", which follows the one that the PG* variables name.
start_standby() {
  rm -rf "${server_root:?}/standby"
  as_server_user pg_basebackup -D "$server_root/standby" --write-recovery-conf --checkpoint=fast --no-sync
  rm "$server_root"/standby/.s.PGSQL.*.lock
  start_server standby
}

# Starts PgBouncer on loopback port $3. It lets the role $2 into the database $1, as by_session or by_transaction.
start_pooler() {
  echo "\"$2\" \"\"" >"$server_root/pooler.users"
  cat >"$server_root/pooler.ini" <<EOF
[databases]
by_session = host=$PGHOST dbname=$1 pool_mode=session
by_transaction = host=$PGHOST dbname=$1 pool_mode=transaction pool_size=1
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $3
unix_socket_dir =
auth_type = trust
auth_file = $server_root/pooler.users
ignore_startup_parameters = extra_float_digits
logfile = $server_root/pooler.log
pidfile = $server_root/pooler.pid
EOF
  rm -f "$server_root/pooler.log"
  as_server_user /usr/sbin/pgbouncer -q -d "$server_root/pooler.ini"
  timeout 60 sh -c "until grep -qs 'process up' '$server_root/pooler.log'; do sleep 0.02; done"
}

stop_pooler() {
  [[ -f $server_root/pooler.pid ]] || return 0
  kill "$(<"$server_root/pooler.pid")"
  timeout 60 sh -c "while [ -f '$server_root/pooler.pid' ]; do sleep 0.02; done"
}

# Starts the server "main" and points every client at it, whatever the caller's environment says.
start_main_server() {
  unset "${!PG@}" 2>/dev/null
  export PG_CONFIG=$configured_pg_config
  install_privately
  start_server main "$@"
  export PGHOST=$server_root/main PGUSER=postgres PGDATABASE=postgres
}
configured_pg_config=$PG_CONFIG

# Prints the first code block of the page $1 that holds the text $2, so that a test runs what the manual says.
example_from() {
  awk -v wanted="$2" '/^```/ { if (inside && index(block, wanted)) { printf "%s", block; found = 1; exit }
                               inside = !inside; block = ""; next }
                      { block = block $0 "\n" } END { exit !found }' "$1"
}

remove_servers() {
  local data
  stop_pooler
  for data in "$server_root"/*; do stop_server "${data##*/}" immediate; done
  rm -rf "$server_root" "${lent_files[@]}"
}
