#pragma once

// Compiles a function for AVX2 as well, and picks the version when the library loads. GCC assumes that such a function
// throws nothing, so it must not allocate or reach a checkpoint. ThreadSanitizer cannot run the resolver.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define INFLUENCE_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define INFLUENCE_CLONES
#endif
