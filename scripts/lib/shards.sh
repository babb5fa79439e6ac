# shellcheck shell=bash
# shellcheck disable=SC2154
# Three more throw-away servers, on loopback ports, to hold the partitions of a log. Call start_main_server first.

# Sets $shard_ports and $shard_password. Over TCP only the ordinary role "trainer" gets in, by that password.
start_shards() {
  local shard port ports=()
  shard_password=$(head -c 18 /dev/urandom | base64)
  for shard in shard1 shard2 shard3; do
    start_server $shard
    printf '%s\n' "local all all trust" "host all trainer 127.0.0.1/32 scram-sha-256" >"$server_root/$shard/pg_hba.conf"
    psql -Xqh "$server_root/$shard" -v ON_ERROR_STOP=1 <<<"
      CREATE EXTENSION pg_influence;
      CREATE ROLE trainer LOGIN PASSWORD '$shard_password';
      CREATE TABLE by_item (node text, item int, acted_at timestamptz);
      CREATE TABLE by_node (LIKE by_item);
      -- Leaves a file, and waits for those of the other two.
      CREATE FUNCTION meet() RETURNS boolean SECURITY DEFINER LANGUAGE plpgsql AS \$\$ BEGIN
        COPY (SELECT) TO '$server_root/$shard/arrived';
        FOR attempt IN 1..3000 LOOP
          IF (SELECT count(pg_stat_file('$server_root/shard' || n || '/arrived', true)) FROM generate_series(1, 3) n) = 3
          THEN RETURN true; END IF;
          PERFORM pg_sleep(0.01);
        END LOOP;
        RAISE 'the other shards were not asked meanwhile';
      END \$\$;
      CREATE VIEW together AS SELECT * FROM by_node WHERE (SELECT meet());
      GRANT ALL ON by_item, by_node, together TO trainer"
    as_server_user "$server_bin/pg_ctl" -D "$server_root/$shard" -s stop
    # A server whose port is taken does not start.
    for port in $(shuf -i 20000-30000 -n 5) none; do
      [[ $port != none ]] || return 1
      start_server $shard "listen_addresses = '127.0.0.1'" "port = $port" && break
    done
    ports+=("$port")
  done
  export shard_ports=${ports[*]} shard_password
}
