using UnrealBuildTool;

public class KarakuriEditor : ModuleRules
{
    public KarakuriEditor(ReadOnlyTargetRules Target) : base(Target)
    {
        PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
        PrivateDependencyModuleNames.AddRange(new string[] {
            "Core", "CoreUObject", "Engine", "UnrealEd", "Karakuri", "KarakuriLibrary"
        });
    }
}
