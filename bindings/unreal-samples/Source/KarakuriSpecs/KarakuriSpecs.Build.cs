using UnrealBuildTool;

public class KarakuriSpecs : ModuleRules
{
    public KarakuriSpecs(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.AddRange(new string[] {
            "Core", "CoreUObject", "Engine", "AIModule", "GameplayTags", "Karakuri", "KarakuriLibrary", "KarakuriSample"
        });
    }
}
