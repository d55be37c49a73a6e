/* Tree files, with the files that they link and their schema files. */
#include "tree_round_trip.h"

void try_input(const uint8_t *bytes, size_t size) { try_tree(open_bundle(bytes, size)); }
