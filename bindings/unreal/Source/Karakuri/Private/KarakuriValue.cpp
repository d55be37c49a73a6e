#include "KarakuriValue.h"

template <class M, class T>
static FKarakuriValue MakeKarakuriValue(EKarakuriType Type, M FKarakuriValue::*Member,
                                        const T& Value) {
    FKarakuriValue Made;
    Made.Type = Type;
    Made.*Member = Value;
    return Made;
}

FKarakuriValue UKarakuriValues::FromBool(bool Value) {
    return MakeKarakuriValue(EKarakuriType::Bool, &FKarakuriValue::bBool, Value);
}

FKarakuriValue UKarakuriValues::FromInt(int32 Value) {
    return MakeKarakuriValue(EKarakuriType::Int, &FKarakuriValue::Int, Value);
}

FKarakuriValue UKarakuriValues::FromFloat(double Value) {
    return MakeKarakuriValue(EKarakuriType::Float, &FKarakuriValue::Float, Value);
}

FKarakuriValue UKarakuriValues::FromVector(FVector Value) {
    return MakeKarakuriValue(EKarakuriType::Vector, &FKarakuriValue::Vector, Value);
}

FKarakuriValue UKarakuriValues::FromName(const FString& Value) {
    return MakeKarakuriValue(EKarakuriType::Name, &FKarakuriValue::Name, Value);
}

FKarakuriValue UKarakuriValues::FromObject(UObject* Value) {
    return MakeKarakuriValue(EKarakuriType::Object, &FKarakuriValue::Object, Value);
}

FKarakuriValue UKarakuriValues::FromTargets(const TArray<FKarakuriTarget>& Value) {
    return MakeKarakuriValue(EKarakuriType::Targets, &FKarakuriValue::Targets, Value);
}
