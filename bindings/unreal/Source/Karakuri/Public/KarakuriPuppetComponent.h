// A puppet, and its pose on a skeletal mesh.
#pragma once

#include "CoreMinimal.h"
#include "Components/ActorComponent.h"
#include "karakuri.hpp"
#include "KarakuriPuppetComponent.generated.h"

class UAnimMontage;
class UAnimSequenceBase;
class UKarakuriAnimset;
class UKarakuriPlayOnce;
class USkeletalMeshComponent;

UENUM(BlueprintType)
enum class EKarakuriShowing : uint8 {
    /** The mesh plays the heaviest clip alone. It needs no animation Blueprint. */
    Mesh,
    /** The whole pose, with its weights, goes into a slot of the mesh's animation Blueprint. */
    Slot,
    /** You read Get Pose, as for sequence evaluators. */
    Manual,
    /** Slot if the mesh has an animation Blueprint, and otherwise Mesh. */
    Automatic
};

USTRUCT(BlueprintType)
struct KARAKURI_API FKarakuriPoseEntry {
    GENERATED_BODY()

    UPROPERTY(BlueprintReadOnly, Category = "Karakuri")
    FString Clip;

    UPROPERTY(BlueprintReadOnly, Category = "Karakuri")
    TObjectPtr<UAnimSequenceBase> Animation = nullptr;

    UPROPERTY(BlueprintReadOnly, Category = "Karakuri")
    double PreviousTime = 0;

    UPROPERTY(BlueprintReadOnly, Category = "Karakuri")
    double Time = 0;

    UPROPERTY(BlueprintReadOnly, Category = "Karakuri")
    double Weight = 0;
};

/** A one-shot. */
USTRUCT(BlueprintType)
struct KARAKURI_API FKarakuriOnce {
    GENERATED_BODY()

    kkr::OnceOptions ToOptions() const;

    /** A clip, or an intent such as act/attack. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    FString Name;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    bool bIsIntent = false;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    double Rate = 1;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    double Fade = 0;

    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    double FadeBack = 0;

    /** Its last pose stays, as for a death. */
    UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Karakuri")
    bool bHoldPose = false;
};

DECLARE_DYNAMIC_MULTICAST_DELEGATE_TwoParams(FKarakuriCueEvent, const FString&, Cue, int32, Flag);

/** Owns a character's animation time. */
UCLASS(ClassGroup = Karakuri, meta = (BlueprintSpawnableComponent))
class KARAKURI_API UKarakuriPuppetComponent : public UActorComponent {
    GENERATED_BODY()

public:
    virtual void OnRegister() override;
    virtual void BeginPlay() override;
    virtual void EndPlay(const EEndPlayReason::Type Reason) override;

    /** Swaps the animset, also while the puppet runs. */
    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void SetAnimset(UKarakuriAnimset* NewAnimset);

    /** At first it is the actor's first skeletal mesh. */
    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void SetMesh(USkeletalMeshComponent* NewMesh);

    /** Keeps a clip or a blend going. Asking again never restarts it. */
    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void Loop(const FString& Clip, double Fade = 0.0, double Rate = 1.0);

    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void LoopIntent(const FString& Intent, double Fade = 0.0, double Rate = 1.0);

    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void SetBlend(const FString& Blend, double Value);

    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void SetSpeed(double Speed);

    UFUNCTION(BlueprintCallable, Category = "Karakuri|Puppet")
    void StopOnce();

    /** The clip in charge. */
    UFUNCTION(BlueprintPure, Category = "Karakuri|Puppet")
    FString GetClip() const;

    UFUNCTION(BlueprintPure, Category = "Karakuri|Puppet")
    bool IsWindowOpen(const FString& Window) const;

    UFUNCTION(BlueprintPure, Category = "Karakuri|Puppet")
    bool IsWindowOpenByFlag(int32 Flag) const { return Handle.is_window_open(Flag); }

    /** The weights sum to 1. */
    UFUNCTION(BlueprintPure, Category = "Karakuri|Puppet")
    TArray<FKarakuriPoseEntry> GetPose() const;

    /** Creates the puppet if need be, since components begin play in no fixed order. */
    kkr::Puppet GetHandle();

    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Karakuri")
    TObjectPtr<UKarakuriAnimset> Animset;

    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Karakuri")
    EKarakuriShowing Showing = EKarakuriShowing::Automatic;

    UPROPERTY(EditAnywhere, BlueprintReadOnly, Category = "Karakuri")
    FName SlotName = TEXT("DefaultSlot");

    /** A cue was raised, or a window opened. */
    UPROPERTY(BlueprintAssignable, Category = "Karakuri")
    FKarakuriCueEvent OnCue;

    UPROPERTY(BlueprintAssignable, Category = "Karakuri")
    FKarakuriCueEvent OnWindowClosed;

private:
    friend class UKarakuriPlayOnce;
    friend class UKarakuriSubsystem;

    struct FSlotEntry {
        TWeakObjectPtr<UAnimSequenceBase> Animation;
        TWeakObjectPtr<UAnimMontage> Montage;
        int32 InstanceId = INDEX_NONE;
    };

    void Hear(const kkr::PuppetEvent& Event);
    void Show();
    void ShowOnMesh(const TArray<FKarakuriPoseEntry>& Pose);
    void ShowInSlot(const TArray<FKarakuriPoseEntry>& Pose);

    UPROPERTY(Transient)
    TArray<TObjectPtr<UKarakuriPlayOnce>> Waiting;

    kkr::Puppet Handle;
    TWeakObjectPtr<USkeletalMeshComponent> Mesh;
    TWeakObjectPtr<UAnimSequenceBase> Shown;
    TArray<FSlotEntry> SlotEntries;
};
