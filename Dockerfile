# The official PostgreSQL image, with the extension and the companion. See docs/companion.md.
ARG PG_MAJOR=17

FROM postgres:$PG_MAJOR-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
    g++ make cmake libboost-dev libeigen3-dev libicu-dev libabsl-dev libhwy-dev libxxhash-dev \
    "postgresql-server-dev-$PG_MAJOR"
WORKDIR /src
COPY . .
RUN cmake -B build -DPG_CONFIG="/usr/lib/postgresql/$PG_MAJOR/bin/pg_config" -DCMAKE_UNITY_BUILD=ON \
    && cmake --build build --parallel "$(nproc)" \
    && DESTDIR=/staged cmake --install build --strip

FROM postgres:$PG_MAJOR-bookworm
RUN apt-get update && apt-get install -y --no-install-recommends \
    ca-certificates libabsl20220623 libhwy1 libicu72 libxxhash0 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged/usr /usr
COPY companion /opt/companion
# A new volume takes the owner of the folder that it covers.
RUN chmod -R a+rX /opt/companion \
    && ln -s /opt/companion/pg_influence_companion /usr/local/bin \
    && install -d -o postgres -g postgres -m 700 /var/lib/companion
