// The sample: a robot walks the edge of a platform.
#pragma once

#include "CoreMinimal.h"
#include "GameFramework/Actor.h"
#include "KarakuriRobot.generated.h"

class UKarakuriBinderComponent;
class UKarakuriPuppetComponent;
class USkeletalMeshComponent;

UENUM(BlueprintType)
enum class EKarakuriRobotState : uint8 { Idle, Walk, Turn };

/**
 * A binder decides, and a puppet keeps the animation time. Place it a metre inside the corner of a
 * square of 8 m. To see it, give it a mesh, and an animset with idle, walk, turn and the blend
 * move.
 */
UCLASS()
class KARAKURISAMPLE_API AKarakuriRobot : public AActor {
    GENERATED_BODY()

public:
    AKarakuriRobot();

    UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Robot")
    TObjectPtr<USkeletalMeshComponent> Mesh;

    UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Robot")
    TObjectPtr<UKarakuriBinderComponent> Binder;

    UPROPERTY(VisibleAnywhere, BlueprintReadOnly, Category = "Robot")
    TObjectPtr<UKarakuriPuppetComponent> Puppet;

protected:
    virtual void BeginPlay() override;

private:
    UFUNCTION()
    void EnterIdle();

    UFUNCTION()
    void EnterWalk();

    UFUNCTION()
    void UpdateWalk(double DeltaSeconds);

    UFUNCTION()
    void EnterTurn();

    UFUNCTION()
    void UpdateTurn(double DeltaSeconds);

    FVector Centre = FVector::ZeroVector;
    double Speed = 0;
    double YawBeforeTurn = 0;
};
