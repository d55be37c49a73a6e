/* What `benches/peers` exports. The machines of the patrol keep the agents inside them. */
#ifndef PEERS_H
#define PEERS_H

#include "patrol.h"
#include "soldier.h"

void *statig_create(const Agent *agents, size_t count, uint32_t idle_frames);
void statig_frame(void *machines);
void statig_read(const void *machines, Agent *out);
void statig_destroy(void *machines);

void *bonsai_create(const Agent *agents, size_t count, uint32_t idle_frames, bool is_sentry);
void bonsai_frame(void *trees);
void bonsai_keep_clones(void *trees, size_t clones);
void bonsai_read(const void *trees, Agent *out);
void bonsai_destroy(void *trees);

void *bonsai_soldiers_create(Soldier *soldiers, size_t count);
void bonsai_soldiers_frame(void *trees, Soldier *soldiers);
void bonsai_soldiers_destroy(void *trees);

#endif
