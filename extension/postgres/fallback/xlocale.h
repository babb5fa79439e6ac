// A PostgreSQL that was configured against glibc before 2.26, as conda-forge's is, includes this removed header.
#include <locale.h>
