#include "KarakuriPuppetComponent.h"

#include "Animation/AnimInstance.h"
#include "Animation/AnimMontage.h"
#include "Components/SkeletalMeshComponent.h"
#include "GameFramework/Actor.h"
#include "KarakuriAssets.h"
#include "KarakuriConvert.h"
#include "KarakuriLatentNodes.h"
#include "KarakuriSubsystem.h"

static kkr::LoopOptions MakeKarakuriLoop(double Fade, double Rate) {
    kkr::LoopOptions Options;
    Options.fade = Fade;
    Options.rate = Rate;
    return Options;
}

kkr::OnceOptions FKarakuriOnce::ToOptions() const {
    kkr::OnceOptions Options;
    Options.rate = Rate;
    Options.fade = Fade;
    Options.fade_back = FadeBack;
    Options.hold_pose = bHoldPose;
    return Options;
}

void UKarakuriPuppetComponent::OnRegister() {
    Super::OnRegister();
    Karakuri::ForgetIfDestroyed(Handle);
}

void UKarakuriPuppetComponent::BeginPlay() {
    if (!Karakuri::IsLoaded()) {
        Super::BeginPlay();
        return DestroyComponent();
    }
    Karakuri::ForgetIfDestroyed(Handle);
    GetHandle();
    if (!Mesh.IsValid()) {
        SetMesh(GetOwner()->FindComponentByClass<USkeletalMeshComponent>());
    }
    Super::BeginPlay();
}

void UKarakuriPuppetComponent::EndPlay(const EEndPlayReason::Type Reason) {
    Karakuri::EndInstance(this, Handle);
    ShowInSlot({});
    if (UKarakuriSubsystem* Subsystem = UKarakuriSubsystem::Of(this)) {
        Subsystem->Puppets.Remove(this);
    }
    Super::EndPlay(Reason);
}

kkr::Puppet UKarakuriPuppetComponent::GetHandle() {
    UKarakuriSubsystem* Subsystem = Handle ? nullptr : UKarakuriSubsystem::Of(this);
    if (const kkr::Animset Loaded = Subsystem ? Subsystem->Load(Animset.Get()) : kkr::Animset()) {
        Handle = Subsystem->GetHandle().create_puppet(Loaded).detach();
        Handle.listen([Id = Karakuri::IdOf(this)](const kkr::PuppetEvent& Event) {
            if (UKarakuriPuppetComponent* Self = Karakuri::Resolve<UKarakuriPuppetComponent>(Id)) {
                Self->Hear(Event);
            }
        });
        Subsystem->Puppets.Add(this);
        Subsystem->FollowDilation(this, Handle);
    }
    return Handle;
}

void UKarakuriPuppetComponent::SetAnimset(UKarakuriAnimset* NewAnimset) {
    UKarakuriSubsystem* Subsystem = UKarakuriSubsystem::Of(this);
    if (!Handle || !Subsystem ||
        Karakuri::Checked(this, Handle.set_animset(Subsystem->Load(NewAnimset)))) {
        Animset = NewAnimset;
    }
}

void UKarakuriPuppetComponent::SetMesh(USkeletalMeshComponent* NewMesh) {
    ShowInSlot({});
    Shown = nullptr;
    Mesh = NewMesh;
    UKarakuriSubsystem* Subsystem = UKarakuriSubsystem::Of(this);
    if (NewMesh && Subsystem) {
        NewMesh->PrimaryComponentTick.AddPrerequisite(Subsystem, Subsystem->GetTickFunction());
    }
}

void UKarakuriPuppetComponent::Loop(const FString& Clip, double Fade, double Rate) {
    Karakuri::Checked(this, GetHandle().loop(TCHAR_TO_UTF8(*Clip), MakeKarakuriLoop(Fade, Rate)));
}

void UKarakuriPuppetComponent::LoopIntent(const FString& Intent, double Fade, double Rate) {
    Karakuri::Checked(
        this, GetHandle().loop_intent(TCHAR_TO_UTF8(*Intent), MakeKarakuriLoop(Fade, Rate)));
}

void UKarakuriPuppetComponent::SetBlend(const FString& Blend, double Value) {
    Karakuri::Checked(this, GetHandle().set_blend(TCHAR_TO_UTF8(*Blend), Value));
}

void UKarakuriPuppetComponent::SetSpeed(double Speed) {
    Karakuri::Checked(this, GetHandle().set_speed(Speed));
}

void UKarakuriPuppetComponent::StopOnce() { Karakuri::Checked(this, GetHandle().stop_once()); }

FString UKarakuriPuppetComponent::GetClip() const { return Karakuri::ToText(Handle.clip()); }

bool UKarakuriPuppetComponent::IsWindowOpen(const FString& Window) const {
    return Handle.is_window_open(Karakuri::Utf8(Window).c_str());
}

TArray<FKarakuriPoseEntry> UKarakuriPuppetComponent::GetPose() const {
    TArray<FKarakuriPoseEntry> Pose;
    for (const kkr::PoseEntry& From : Handle.pose()) {
        // The plugin has no bone masks, so an overlay's clip would move the whole body.
        if (From.overlay_index != kkr::body_index) {
            continue;
        }
        FKarakuriPoseEntry& Entry = Pose.AddDefaulted_GetRef();
        Entry.Clip = Karakuri::ToText(From.clip);
        Entry.Animation = Animset ? Animset->FindAnimation(Entry.Clip) : nullptr;
        Entry.PreviousTime = From.previous_time;
        Entry.Time = From.time;
        Entry.Weight = From.weight;
    }
    return Pose;
}

void UKarakuriPuppetComponent::Hear(const kkr::PuppetEvent& Event) {
    if (Event.kind == kkr::PuppetEventKind::cue) {
        OnCue.Broadcast(Karakuri::ToText(Event.cue), Event.flag);
    } else if (Event.kind == kkr::PuppetEventKind::closed) {
        OnWindowClosed.Broadcast(Karakuri::ToText(Event.cue), Event.flag);
    }
    const TArray<TObjectPtr<UKarakuriPlayOnce>> Nodes = Waiting;
    for (UKarakuriPlayOnce* Node : Nodes) {
        Node->Hear(Event);
    }
}

void UKarakuriPuppetComponent::Show() {
    if (!Mesh.IsValid() || Showing == EKarakuriShowing::Manual) {
        return;
    }
    const bool bHasBlueprint =
        Mesh->GetAnimationMode() == EAnimationMode::AnimationBlueprint && Mesh->GetAnimInstance();
    if (Showing == EKarakuriShowing::Automatic ? bHasBlueprint
                                               : Showing == EKarakuriShowing::Slot) {
        ShowInSlot(GetPose());
    } else {
        ShowOnMesh(GetPose());
    }
}

void UKarakuriPuppetComponent::ShowOnMesh(const TArray<FKarakuriPoseEntry>& Pose) {
    const FKarakuriPoseEntry* Heaviest = nullptr;
    for (const FKarakuriPoseEntry& Entry : Pose) {
        if (Entry.Animation && (!Heaviest || Entry.Weight > Heaviest->Weight)) {
            Heaviest = &Entry;
        }
    }
    if (!Heaviest) {
        return;
    }
    if (Shown.Get() != Heaviest->Animation.Get()) {
        Shown = Heaviest->Animation.Get();
        Mesh->SetAnimationMode(EAnimationMode::AnimationSingleNode);
        Mesh->SetAnimation(Shown.Get());
        Mesh->Stop();
    }
    Mesh->SetPosition(static_cast<float>(Heaviest->Time), false);
}

void UKarakuriPuppetComponent::ShowInSlot(const TArray<FKarakuriPoseEntry>& Pose) {
    UAnimInstance* Instance = Mesh.IsValid() ? Mesh->GetAnimInstance() : nullptr;
    if (!Instance) {
        return;
    }
    SlotEntries.SetNum(FMath::Max(SlotEntries.Num(), Pose.Num()));
    for (int32 At = 0; At < SlotEntries.Num(); ++At) {
        FSlotEntry& Entry = SlotEntries[At];
        UAnimSequenceBase* Animation = Pose.IsValidIndex(At) ? Pose[At].Animation.Get() : nullptr;
        if (Entry.Animation.Get() != Animation) {
            if (Entry.Montage.IsValid()) {
                Instance->Montage_Stop(0, Entry.Montage.Get());
            }
            Entry = FSlotEntry();
            Entry.Animation = Animation;
        }
        if (Animation) {
            // Sequencer's way to hold a montage at a time and a weight. From equals to, since the
            // puppet raises the cues.
            const float Time = static_cast<float>(Pose[At].Time);
            Entry.Montage = FAnimMontageInstance::SetSequencerMontagePosition(
                SlotName, Instance, Entry.InstanceId, Animation, Time, Time,
                static_cast<float>(Pose[At].Weight), false, false);
        }
    }
}
