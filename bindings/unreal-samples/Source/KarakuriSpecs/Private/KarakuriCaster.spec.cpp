#include "KarakuriCasterComponent.h"
#include "KarakuriSpecWorld.h"

#if WITH_DEV_AUTOMATION_TESTS

BEGIN_DEFINE_SPEC(FKarakuriCasterSpec, "Karakuri.Caster", KARAKURI_SPEC_FLAGS)
END_DEFINE_SPEC(FKarakuriCasterSpec)

void FKarakuriCasterSpec::Define() {
    using namespace KarakuriSpec;

    struct FHero {
        explicit FHero(const FTestWorld& World)
            : Caster(World.Add<UKarakuriCasterComponent>(World.AddPuppet()->GetOwner())),
              Ability(
                  Cast<UKarakuriSpecAbility>(Caster->Grant(UKarakuriSpecAbility::StaticClass()))) {}
        EKarakuriRefusal Activate() const { return Caster->ActivateAbility(Ability->GetClass()); }

        UKarakuriCasterComponent* Caster;
        UKarakuriSpecAbility* Ability;
    };
    const auto Start = [](UKarakuriWait* Node) {
        UKarakuriSpecEar* Ear = NewObject<UKarakuriSpecEar>();
        Node->Succeeded.AddDynamic(Ear, &UKarakuriSpecEar::Succeeded);
        Node->Failed.AddDynamic(Ear, &UKarakuriSpecEar::Failed);
        Node->Activate();
        return Node;
    };

    It("waits for a target by class, with the properties set in Prepare", [this] {
        const FTestWorld World;
        const FHero Hero(World);
        AActor* Victim = World.Spawn();
        Hero.Ability->AimClass = UKarakuriSpecTargeter::StaticClass();
        Hero.Ability->SetUp = [Victim](UKarakuriTargeter& It) {
            Cast<UKarakuriSpecTargeter>(&It)->Victim = Victim;
        };
        Hero.Activate();
        World.Run();
        Hero.Caster->Confirm();
        TestEqual(TEXT("notes"), Notes(), TEXT("show, hide, valid, ended"));
        TestTrue(TEXT("victim"), Hero.Ability->Struck[0].Actors.Contains(Victim));
        TestEqual(TEXT("mana"), Hero.Ability->Mana, 1);
        TestEqual(TEXT("cooldown"), Hero.Caster->GetCooldown(Hero.Ability->GetClass()), 1.0);
    });

    It("aims at one actor", [this] {
        const FTestWorld World;
        const FHero Hero(World);
        AActor* Victim = World.Spawn();
        Hero.Ability->AimClass = UKarakuriSpecPicker::StaticClass();
        Hero.Caster->AimAtActor(Victim);
        Hero.Activate();
        Hero.Caster->Confirm();
        TestEqual(TEXT("notes"), Notes(), TEXT("valid, ended"));
        TestTrue(TEXT("victim"), Hero.Ability->Struck[0].Actors.Contains(Victim));
    });

    It("fires Cancelled at no cost, and lends the same targeter again", [this] {
        const FTestWorld World;
        const FHero Hero(World);
        Hero.Ability->Lent = Hero.Caster->CreateTargeter(UKarakuriSpecTargeter::StaticClass());
        Hero.Activate();
        Hero.Caster->Cancel();
        TestEqual(TEXT("first"), Notes(), TEXT("show, hide, cancelled, cut short"));
        TestEqual(TEXT("mana"), Hero.Ability->Mana, 2);
        Hero.Activate();
        Hero.Ability->Lent->Confirm();
        TestEqual(TEXT("second"), Notes(), TEXT("show, hide, valid, ended"));
    });

    It("says why it refuses", [this] {
        const FTestWorld World;
        const FHero Hero(World);
        Hero.Caster->AddTag(Stunned());
        TestTrue(TEXT("stunned"),
                 Hero.Caster->HasTag(Stunned()) && Hero.Activate() == EKarakuriRefusal::BlockedTag);
        Hero.Caster->RemoveTag(Stunned());
        Hero.Ability->Mana = 0;
        TestTrue(TEXT("no mana"), Hero.Activate() == EKarakuriRefusal::Game);
        Hero.Ability->Mana = 1;
        TestTrue(TEXT("allowed"), Hero.Activate() == EKarakuriRefusal::NotRefused);
        Hero.Caster->CancelAbilities(FGameplayTag());
        TestTrue(TEXT("cooling"), Hero.Activate() == EKarakuriRefusal::Cooldown);
        Hero.Caster->Revoke(Hero.Ability->GetClass());
        TestTrue(TEXT("revoked"), Hero.Activate() == EKarakuriRefusal::NotGranted);
    });

    It("waits for an event, a time, a cue and a one-shot", [this, Start] {
        const FTestWorld World;
        const FHero Hero(World);
        Hero.Activate();
        FKarakuriOnce Swing;
        Swing.Name = TEXT("swing");
        Start(UKarakuriWait::WaitEvent(Hero.Ability, Noise()));
        Start(UKarakuriWait::WaitSeconds(Hero.Ability, 0.25));
        Start(UKarakuriWait::PlayInAbility(Hero.Ability, Swing));
        Start(UKarakuriWait::WaitCue(Hero.Ability, TEXT("hit")));
        Start(UKarakuriWait::WaitSeconds(Hero.Ability, 0.1))->Cancel();
        Hero.Caster->SendEvent(Noise(), {});
        for (const int32 Frames : {0, 15, 20, 30}) {
            World.Run(Frames);
            TestEqual(TEXT("one more"), Notes(), TEXT("succeeded"));
        }
    });

    It("ends its nodes with no pin when its actor is destroyed", [this, Start] {
        const FTestWorld World;
        const FHero Hero(World);
        Hero.Activate();
        const UKarakuriWait* Node = Start(UKarakuriWait::WaitSeconds(Hero.Ability, 0.1));
        Hero.Caster->GetOwner()->Destroy();
        World.Run(10);
        TestEqual(TEXT("notes"), Notes(), TEXT("cut short"));
        TestFalse(TEXT("active"), Node->IsActive());
    });
}

#endif
