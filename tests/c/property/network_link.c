/* The simulation's link, which delays, reorders and repeats. */
#include "network.h"

typedef struct {
    int machine, character, due;
    size_t size;
    uint8_t *bytes;
} Flight;

static Flight flights[1 << 14];
static size_t flight_count;

Simulation simulation;

uint32_t draw(uint32_t bound) { return random_below(&simulation.random, bound); }

double seconds_so_far(void) { return (double)simulation.tick / TICKS_PER_SECOND; }

void post_packet(int machine, int character, const uint8_t *bytes, size_t size) {
    for (int copies = draw(20) ? 1 : 2; copies > 0; copies--) {
        int delay = simulation.latency + (int)draw((uint32_t)simulation.jitter + 1);
        delay += draw(10) ? 0 : simulation.resend_delay;
        if (simulation.machines[machine].world.id && CHECK(flight_count < COUNT_OF(flights))) {
            uint8_t *copy = memcpy(malloc(size), bytes, size);
            flights[flight_count++] =
                (Flight){machine, character, simulation.tick + delay, size, copy};
        }
    }
}

static void take_packets(int machine, bool are_delivered) {
    for (size_t at = 0; at < flight_count;) {
        Flight flight = flights[at];
        if (flight.machine != machine || (are_delivered && flight.due > simulation.tick)) {
            at++;
            continue;
        }
        flights[at] = flights[--flight_count];
        kkr_caster caster = simulation.machines[machine].copies[flight.character].caster;
        if (are_delivered && !CHECK(kkr_caster_receive(caster, flight.bytes, flight.size) >= 0)) {
            puts(kkr_last_error());
        }
        free(flight.bytes);
    }
}

void deliver_packets(int machine) { take_packets(machine, true); }

void drop_packets(int machine) { take_packets(machine, false); }

size_t packets_on_the_way(void) { return flight_count; }
