#ifndef TREE_ROUND_TRIP_H
#define TREE_ROUND_TRIP_H

#include "bundle.h"

/* Loads the text, whose bundle is open. If it has no errors, a character runs it. */
void try_tree(Text text);

#endif
