PG_CONFIG ?= pg_config

# Each folder compiles as one file, since most of the time goes into the headers. Highway has arcs.cpp include itself.
sources := $(sort $(wildcard $(shell cat sources.txt)))
apart = core/diffusion/arcs.cpp
units = $(addsuffix unity.cc,$(sort $(dir $(sources))))

EXTENSION = pg_influence
MODULE_big = pg_influence
OBJS = $(units:.cc=.o) $(apart:.cpp=.o)
EXTRA_CLEAN = $(units)
DATA = $(wildcard sql/versions/*.sql)
DATA_built = pg_influence--$(shell sed -n "s/^default_version = '\(.*\)'/\1/p" pg_influence.control).sql
EIGEN_INCLUDE ?= /usr/include/eigen3
PG_CPPFLAGS = -isystem $(EIGEN_INCLUDE) -idirafter extension/postgres/fallback
SHLIB_LINK = -lstdc++ $(shell pkg-config --libs absl_flat_hash_map) -lhwy -licuuc -lxxhash -pthread

# The JIT has nothing to inline from here, and bitcode would need clang.
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# A binary distribution of PostgreSQL may name a compiler that only its builders have, with options that yours lacks.
ifeq ($(shell command -v $(CXX)),)
CC = cc
override CFLAGS = -fPIC
CXX = c++
override CXXFLAGS = -fPIC -fno-strict-aliasing -fwrapv
endif

override CXXFLAGS += -std=c++20 -O3 -DNDEBUG -fvisibility=hidden -fvisibility-inlines-hidden \
  -ffp-contract=off -fno-math-errno -fno-trapping-math -Wno-psabi -Wno-register -Wno-subobject-linkage

$(OBJS): $(wildcard core/*/*.h core/*/*/*.h extension/*/*.h)
$(units): %/unity.cc: $(sources)
	printf '#include "%s"\n' $(filter-out $(apart),$(sort $(wildcard $*/*.cpp))) >$@
$(DATA_built): $(sort $(wildcard sql/*.sql))
	cat $^ >$@
