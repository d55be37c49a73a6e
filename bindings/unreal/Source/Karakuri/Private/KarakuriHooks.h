// What a world's casters ask of the engine: collision, classes, costs and the network.
#pragma once

#include "CoreMinimal.h"
#include "karakuri.hpp"

class UKarakuriSubsystem;

struct FKarakuriHooks {
    static kkr::AbilityHooks Make(const UKarakuriSubsystem* Subsystem);

private:
    static bool Sweep(const kkr::CastQuery& Query, kkr::Hit& Out);
    static size_t Overlap(const kkr::OverlapQuery& Query, kkr::Nearby* Out, size_t Capacity);
    static void Send(kkr::Caster Caster, uint32_t To, kkr::Span<uint8_t> Bytes);
};
