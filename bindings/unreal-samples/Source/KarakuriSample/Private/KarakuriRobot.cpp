#include "KarakuriRobot.h"

#include "Components/SkeletalMeshComponent.h"
#include "KarakuriAssets.h"
#include "KarakuriBinderComponent.h"
#include "KarakuriPuppetComponent.h"
#include "Modules/ModuleManager.h"

namespace KarakuriRobot {

constexpr uint8 Idle = static_cast<uint8>(EKarakuriRobotState::Idle);
constexpr uint8 Walk = static_cast<uint8>(EKarakuriRobotState::Walk);
constexpr uint8 Turn = static_cast<uint8>(EKarakuriRobotState::Turn);

constexpr double Metre = 100;
constexpr double Edge = 4 * Metre;    // The platform reaches this far each way.
constexpr double Probe = 1.5 * Metre; // How far ahead it looks for floor.
constexpr double TopSpeed = 1.5;      // In metres per second, as the blend's axis is.
constexpr double Acceleration = 1.5;
constexpr double TurnSeconds = 2;
constexpr double Fade = 0.2;

/** For a robot that was given no animset. */
static const TCHAR* const Animset = TEXT("clips = { idle = 2.0, walk = 1.0, turn = 2.0 }\n")
    TEXT("blends.move = [{ clip = 'idle', at = 0.0 }, { clip = 'walk', at = 1.5 }]\n")
        TEXT("cue = [{ clip = 'walk', time = 0.25, flag = 1, name = 'left' },\n")
            TEXT("       { clip = 'walk', time = 0.75, flag = 1, name = 'right' }]\n");

} // namespace KarakuriRobot

AKarakuriRobot::AKarakuriRobot() {
    Mesh = CreateDefaultSubobject<USkeletalMeshComponent>(TEXT("Mesh"));
    SetRootComponent(Mesh);
    Puppet = CreateDefaultSubobject<UKarakuriPuppetComponent>(TEXT("Puppet"));
    Binder = CreateDefaultSubobject<UKarakuriBinderComponent>(TEXT("Binder"));
    Binder->bUpdatedByWorld = true;
}

void AKarakuriRobot::BeginPlay() {
    using namespace KarakuriRobot;
    if (!Puppet->Animset) {
        Puppet->Animset = NewObject<UKarakuriAnimset>(this);
        Puppet->Animset->SetText(Animset);
    }
    Super::BeginPlay();
    Centre = GetActorLocation() + FVector(Edge - Metre, Edge - Metre, 0);

    FKarakuriStateEvent OnIdle, OnWalk, OnTurn;
    FKarakuriUpdateEvent WhileWalking, WhileTurning;
    OnIdle.BindDynamic(this, &AKarakuriRobot::EnterIdle);
    OnWalk.BindDynamic(this, &AKarakuriRobot::EnterWalk);
    OnTurn.BindDynamic(this, &AKarakuriRobot::EnterTurn);
    WhileWalking.BindDynamic(this, &AKarakuriRobot::UpdateWalk);
    WhileTurning.BindDynamic(this, &AKarakuriRobot::UpdateTurn);

    Binder->InitializeByte(3);
    Binder->BindEnterByte(Idle, OnIdle);
    Binder->BindEnterByte(Walk, OnWalk);
    Binder->BindUpdateByte(Walk, WhileWalking);
    Binder->BindEnterByte(Turn, OnTurn);
    Binder->BindUpdateByte(Turn, WhileTurning);
}

void AKarakuriRobot::EnterIdle() {
    Puppet->Loop(TEXT("idle"), KarakuriRobot::Fade);
    Binder->RequestAfterByte(KarakuriRobot::Walk, 1.0);
}

void AKarakuriRobot::EnterWalk() { Puppet->Loop(TEXT("move"), KarakuriRobot::Fade); }

void AKarakuriRobot::UpdateWalk(double DeltaSeconds) {
    using namespace KarakuriRobot;
    const FVector Ahead = GetActorLocation() + GetActorForwardVector() * Probe - Centre;
    const bool bIsClear = FMath::Abs(Ahead.X) <= Edge && FMath::Abs(Ahead.Y) <= Edge;
    Speed = FMath::Clamp(Speed + (bIsClear ? Acceleration : -Acceleration) * DeltaSeconds, 0.0,
                         TopSpeed);
    SetActorLocation(GetActorLocation() + GetActorForwardVector() * (Speed * Metre * DeltaSeconds));
    Puppet->SetBlend(TEXT("move"), Speed);
    if (Speed == 0 && !bIsClear) {
        Binder->RequestByte(Turn);
    }
}

void AKarakuriRobot::EnterTurn() {
    YawBeforeTurn = GetActorRotation().Yaw;
    Puppet->Loop(TEXT("turn"), KarakuriRobot::Fade);
    Binder->RequestAfterByte(KarakuriRobot::Idle, KarakuriRobot::TurnSeconds);
}

void AKarakuriRobot::UpdateTurn(double) {
    const double Part = FMath::Min(Binder->GetTimeInState() / KarakuriRobot::TurnSeconds, 1.0);
    SetActorRotation(FRotator(0, YawBeforeTurn + 90 * Part * Part * (3 - 2 * Part), 0));
}

IMPLEMENT_MODULE(FDefaultModuleImpl, KarakuriSample)
