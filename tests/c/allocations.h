#ifndef ALLOCATIONS_H
#define ALLOCATIONS_H

#include <stddef.h>

/* How many allocations the process has made. Under valgrind it stays 0. */
size_t allocations(void);

#endif
