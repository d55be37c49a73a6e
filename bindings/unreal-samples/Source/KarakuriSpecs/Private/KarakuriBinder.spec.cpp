#include "KarakuriBinderComponent.h"
#include "KarakuriRobot.h"
#include "KarakuriSpecWorld.h"

#if WITH_DEV_AUTOMATION_TESTS

BEGIN_DEFINE_SPEC(FKarakuriBinderSpec, "Karakuri.Binder", KARAKURI_SPEC_FLAGS)
END_DEFINE_SPEC(FKarakuriBinderSpec)

void FKarakuriBinderSpec::Define() {
    using namespace KarakuriSpec;

    It("runs enter, update and exit when it is updated, and does not tick", [this] {
        const FTestWorld World;
        UKarakuriBinderComponent* Binder = World.Add<UKarakuriBinderComponent>();
        UKarakuriSpecEar* Ear = NewObject<UKarakuriSpecEar>();
        FKarakuriStateEvent Enter, Exit;
        FKarakuriUpdateEvent Update;
        Enter.BindDynamic(Ear, &UKarakuriSpecEar::Entered);
        Update.BindDynamic(Ear, &UKarakuriSpecEar::Updated);
        Exit.BindDynamic(Ear, &UKarakuriSpecEar::Exited);
        Binder->Initialize(2);
        Binder->BindEnter(0, Enter);
        Binder->BindUpdate(0, Update);
        Binder->BindExit(0, Exit);
        Binder->BindEnterByte(1, Enter);
        Binder->BindUpdateByte(1, Update);
        Binder->BindExitByte(1, Exit);

        World.Run(2);
        TestFalse(TEXT("ticks"), Binder->PrimaryComponentTick.bCanEverTick);
        TestEqual(TEXT("state before an update"), Binder->GetState(), -1);
        Binder->Update(0.25);
        TestEqual(TEXT("first update"), Notes(), TEXT("enter, update 250 ms"));
        Binder->RequestByte(1);
        Binder->Update(0.5);
        TestEqual(TEXT("change"), Notes(), TEXT("exit, enter, update 500 ms"));
        TestTrue(TEXT("in 1"), Binder->IsInStateByte(1) && Binder->GetStateByte() == 1);
        Binder->Exit();
        Binder->Update(0.5);
        TestEqual(TEXT("exit"), Notes(), TEXT("exit"));
        TestTrue(TEXT("in no state"), Binder->GetStateByte() == 255);
        Binder->Request(0);
        Binder->Update(0);
        Binder->InitializeByte(1);
        TestEqual(TEXT("again"), Notes(), TEXT("enter, update 0 ms, exit"));
    });

    It("exits once if its actor is destroyed from its own enter", [this] {
        const FTestWorld World;
        UKarakuriBinderComponent* Binder = World.Add<UKarakuriBinderComponent>();
        UKarakuriSpecEar* Ear = NewObject<UKarakuriSpecEar>();
        Ear->Victim = Binder->GetOwner();
        FKarakuriStateEvent Enter, Exit;
        Enter.BindDynamic(Ear, &UKarakuriSpecEar::DestroyVictim);
        Exit.BindDynamic(Ear, &UKarakuriSpecEar::Exited);
        Binder->Initialize(1);
        Binder->BindEnter(0, Enter);
        Binder->BindExit(0, Exit);
        Binder->Update(0);
        TestEqual(TEXT("notes"), Notes(), TEXT("exit"));
    });

    It("warns of a state that it lacks", [this] {
        const FTestWorld World;
        UKarakuriBinderComponent* Binder = World.Add<UKarakuriBinderComponent>();
        Binder->Initialize(2);
        AddExpectedError(TEXT("kkr_binder_request"), EAutomationExpectedErrorFlags::Contains);
        Binder->Request(2);
        Binder->Update(0);
        TestTrue(TEXT("in 0"), Binder->IsInState(0));
    });

    It("walks the robot to the edge, and turns it", [this] {
        const FTestWorld World;
        const AKarakuriRobot* Robot = World.Spawn<AKarakuriRobot>();
        Robot->Puppet->OnCue.AddDynamic(NewObject<UKarakuriSpecEar>(), &UKarakuriSpecEar::Cued);
        World.Run(160);
        TestEqual(TEXT("footsteps"), Notes(), TEXT("right, left"));
        World.Run(340);
        TestEqual(TEXT("clip"), Robot->Puppet->GetClip(), TEXT("idle"));
        TestEqual(TEXT("place"), Robot->GetActorLocation().X, 625.0, 5.0);
        TestEqual(TEXT("yaw"), Robot->GetActorRotation().Yaw, 90.0, 0.01);
    });
}

#endif
