using UnrealBuildTool;

public class KarakuriSample : ModuleRules
{
    public KarakuriSample(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PublicDependencyModuleNames.AddRange(new string[] {
            "Core", "CoreUObject", "Engine", "Karakuri", "KarakuriLibrary"
        });
    }
}
