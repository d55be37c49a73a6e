#include "AIController.h"
#include "GameFramework/Pawn.h"
#include "KarakuriSpecWorld.h"
#include "KarakuriTreeComponent.h"

#if WITH_DEV_AUTOMATION_TESTS

BEGIN_DEFINE_SPEC(FKarakuriTreeSpec, "Karakuri.Tree", KARAKURI_SPEC_FLAGS)
END_DEFINE_SPEC(FKarakuriTreeSpec)

void FKarakuriTreeSpec::Define() {
    using namespace KarakuriSpec;

    const auto AddBrain = [](const FTestWorld& World, AActor* Actor, const TCHAR* Text,
                             bool bStarts = true) {
        return World.Add<UKarakuriTreeComponent>(Actor, [=](UKarakuriTreeComponent& Brain) {
            Brain.Tree = NewAsset<UKarakuriTreeAsset>(Text);
            Brain.Tree->Nodes = {UKarakuriSpecGreet::StaticClass(),
                                 UKarakuriSpecIsSelf::StaticClass()};
            Brain.bStartAutomatically = bStarts;
        });
    };
    const TCHAR* Greeter =
        TEXT("vars.volume = { type = 'int' }\n") TEXT("[[state]]\n path = 'Greet'\n") TEXT(
            "tasks = [{ task = 'greet', word = 'Hi', outputs = { volume = 'vars.volume' } }]\n")
            TEXT("transitions = [{ on = 'succeeded', to = 'Rest' }]\n")
                TEXT("[[state]]\n path = 'Rest'\n");

    It("starts by itself, and runs a task with inputs and outputs", [this, AddBrain, Greeter] {
        const FTestWorld World;
        UKarakuriTreeComponent* Brain = AddBrain(World, nullptr, Greeter);
        TestEqual(TEXT("start"), Notes(), TEXT("Hi"));
        Brain->SendEvent(Noise(), {});
        World.Run();
        TestEqual(TEXT("end"), Notes(), TEXT("bye"));
        TestEqual(TEXT("state"), Brain->GetState(), TEXT("Rest"));
        TestTrue(TEXT("output"), Brain->GetVariable(TEXT("volume")).Int == 7);
    });

    It("lets a task finish later, but only its own run", [this, AddBrain, Greeter] {
        const FTestWorld World;
        UKarakuriTreeComponent* Brain = AddBrain(World, nullptr, Greeter);
        UKarakuriSpecGreet* First = UKarakuriSpecGreet::Latest.Get();
        Brain->RestartLogic();
        First->Finish();
        World.Run();
        TestTrue(TEXT("still greets"), Brain->IsInState(TEXT("Greet")));
        UKarakuriSpecGreet::Latest->Finish();
        World.Run();
        TestTrue(TEXT("rests"), Brain->IsInState(TEXT("Rest")));
    });

    It("starts, pauses, resumes and stops as a brain", [this, AddBrain, Greeter] {
        const FTestWorld World;
        UKarakuriTreeComponent* Brain = AddBrain(World, nullptr, Greeter, false);
        Brain->OnStatusChanged.AddDynamic(NewObject<UKarakuriSpecEar>(),
                                          &UKarakuriSpecEar::StatusChanged);
        TestFalse(TEXT("runs unasked"), Brain->IsRunning());
        Brain->StartLogic();
        Brain->PauseLogic(FString());
        Brain->Request(TEXT("Rest"));
        World.Run();
        TestTrue(TEXT("paused"), Brain->IsPaused() && Brain->IsInState(TEXT("Greet")));
        Brain->ResumeLogic(FString());
        World.Run();
        TestTrue(TEXT("described"), Brain->GetDebugInfoString().Contains(TEXT("Rest")));
        Brain->StopLogic(FString());
        Brain->StartLogic();
        Brain->GetOwner()->Destroy();
        TestEqual(TEXT("notes"), Notes(), TEXT("running, Hi, bye, over, running, Hi, bye, over"));
    });

    It("supplies the actor and its AI controller, on either of them", [this, AddBrain] {
        for (const bool bIsOnController : {true, false}) {
            const FTestWorld World;
            APawn* Pawn = World.Spawn<APawn>();
            AAIController* Controller = World.Spawn<AAIController>();
            const UKarakuriTreeComponent* Brain = AddBrain(
                World, bIsOnController ? static_cast<AActor*>(Controller) : Pawn,
                TEXT("[[state]]\n path = 'Wait'\n transitions = [{ on = 'tick', to = 'Seen', if = ")
                    TEXT("'valid(controller) and is_self(actor) and valid(controller.focus)' }]\n")
                        TEXT("[[state]]\n path = 'Seen'\n"));
            World.Run();
            TestEqual(TEXT("alone"), Brain->GetState(), bIsOnController ? TEXT("") : TEXT("Wait"));
            Controller->Possess(Pawn);
            Controller->SetFocus(World.Spawn());
            World.Run();
            TestEqual(TEXT("possessed"), Brain->GetState(), TEXT("Seen"));
        }
    });

    It("hears a gameplay tag as an event, and plays on the actor's puppet", [this, AddBrain] {
        const FTestWorld World;
        const UKarakuriPuppetComponent* Puppet = World.AddPuppet();
        UKarakuriTreeComponent* Brain = AddBrain(
            World, Puppet->GetOwner(),
            TEXT("[[state]]\n path = 'Calm'\n transitions = [\n") TEXT(
                "{ on = 'event', event = 'karakurispec', if = 'event.loud > 0.5', to = 'Hit' }]\n")
                TEXT("[[state]]\n path = 'Hit'\n tasks = [{ task = 'play', clip = 'swing' }]\n"));
        for (const double Loud : {0.2, 0.9}) {
            FKarakuriPayload Payload;
            Payload.Fields.Add(TEXT("loud"), UKarakuriValues::FromFloat(Loud));
            Brain->SendEvent(Noise(), Payload);
            World.Run();
            TestEqual(TEXT("clip"), Puppet->GetClip(), Loud > 0.5 ? TEXT("swing") : TEXT(""));
        }
    });

    It("keeps each type of variable, and forgets a destroyed actor", [this, AddBrain] {
        const FTestWorld World;
        UKarakuriTreeComponent* Brain =
            AddBrain(World, nullptr,
                     TEXT("[vars]\n on = { type = 'bool' }\n at = { type = 'vec3' }\n")
                         TEXT("foe = { type = 'object' }\n spot = { type = 'targets' }\n")
                             TEXT("[[state]]\n path = 'Idle'\n"));
        AActor* Foe = World.Spawn();
        FKarakuriTarget Set;
        Set.Kind = EKarakuriTargetKind::Actors;
        Set.Actors.Add(Foe);
        Brain->SetVariable(TEXT("on"), UKarakuriValues::FromBool(true));
        Brain->SetVariable(TEXT("at"), UKarakuriValues::FromVector(FVector(1, 2, 3)));
        Brain->SetVariable(TEXT("foe"), UKarakuriValues::FromObject(Foe));
        Brain->SetVariable(TEXT("spot"), UKarakuriValues::FromTargets({Set}));
        TestTrue(TEXT("bool"), Brain->GetVariable(TEXT("on")).bBool);
        TestTrue(TEXT("vector"), Brain->GetVariable(TEXT("at")).Vector.Equals(FVector(1, 2, 3)));
        TestTrue(TEXT("object"), Brain->GetVariable(TEXT("foe")).Object.Get() == Foe);
        TestTrue(TEXT("set"), Brain->GetVariable(TEXT("spot")).Targets[0].Actors.Contains(Foe));
        Foe->Destroy();
        TestTrue(TEXT("destroyed"), !Brain->GetVariable(TEXT("foe")).Object);
    });

    It("names a fault in its file, and does not start", [this, AddBrain] {
        const FTestWorld World;
        AddExpectedError(TEXT("gret"), EAutomationExpectedErrorFlags::Contains);
        TestFalse(
            TEXT("runs"),
            AddBrain(World, nullptr, TEXT("[[state]]\n path = 'A'\n tasks = [{ task = 'gret' }]"))
                ->IsRunning());
    });
}

#endif
