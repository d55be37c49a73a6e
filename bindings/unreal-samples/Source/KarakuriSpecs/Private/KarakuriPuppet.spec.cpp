#include "KarakuriSpecWorld.h"

#if WITH_DEV_AUTOMATION_TESTS

BEGIN_DEFINE_SPEC(FKarakuriPuppetSpec, "Karakuri.Puppet", KARAKURI_SPEC_FLAGS)
END_DEFINE_SPEC(FKarakuriPuppetSpec)

void FKarakuriPuppetSpec::Define() {
    using namespace KarakuriSpec;

    const auto Play = [](UKarakuriPuppetComponent* Puppet, const TCHAR* Clip) {
        FKarakuriOnce Once;
        Once.Name = Clip;
        UKarakuriSpecEar* Ear = NewObject<UKarakuriSpecEar>();
        UKarakuriPlayOnce* Node = UKarakuriPlayOnce::PlayOnce(Puppet, Once);
        Node->OnCue.AddDynamic(Ear, &UKarakuriSpecEar::Cued);
        Node->Finished.AddDynamic(Ear, &UKarakuriSpecEar::Finished);
        Node->Interrupted.AddDynamic(Ear, &UKarakuriSpecEar::Interrupted);
        Node->Activate();
        return Node;
    };

    It("tells each one-shot's node of its own cues and end", [this, Play] {
        const FTestWorld World;
        UKarakuriPuppetComponent* Puppet = World.AddPuppet();
        Puppet->Loop(TEXT("idle"));
        Play(Puppet, TEXT("swing"));
        World.Run(10);
        const UKarakuriPlayOnce* Second = Play(Puppet, TEXT("swing"));
        World.Run(59);
        TestEqual(TEXT("so far"), Notes(), TEXT("interrupted, hit"));
        World.Run(2);
        TestEqual(TEXT("end"), Notes(), TEXT("finished"));
        TestFalse(TEXT("active"), Second->IsActive());
        TestEqual(TEXT("clip"), Puppet->GetClip(), TEXT("idle"));
    });

    It("stops a one-shot whose node is cancelled, and fires no pin", [this, Play] {
        const FTestWorld World;
        UKarakuriPuppetComponent* Puppet = World.AddPuppet();
        Puppet->Loop(TEXT("idle"));
        Play(Puppet, TEXT("swing"))->Cancel();
        World.Run(40);
        TestEqual(TEXT("notes"), Notes(), TEXT(""));
        TestEqual(TEXT("clip"), Puppet->GetClip(), TEXT("idle"));
    });

    It("interrupts a node whose clip is unknown, or whose actor is destroyed", [this, Play] {
        const FTestWorld World;
        UKarakuriPuppetComponent* Puppet = World.AddPuppet();
        AddExpectedError(TEXT("swign"), EAutomationExpectedErrorFlags::Contains);
        Play(Puppet, TEXT("swign"));
        Play(Puppet, TEXT("swing"));
        Puppet->GetOwner()->Destroy();
        TestEqual(TEXT("notes"), Notes(), TEXT("interrupted, interrupted"));
    });
}

#endif
