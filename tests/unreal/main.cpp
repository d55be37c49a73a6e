// Starts the plugin's modules as the engine would, runs every spec, and shuts them down.
#include "Automation.h"

int main(int Count, char** Arguments) {
    for (const auto& Module : StandIn::Modules) {
        Module->StartupModule();
    }
    const bool bOpened = StandIn::OpenedLibrary.Equals(u"bindings/unreal/" KARAKURI_LIBRARY_PATH);

    int Passed = 0, Failed = 0;
    for (FAutomationSpecBase* Spec : FAutomationSpecBase::StandInAll) {
        Spec->StandInRun(Count > 1 ? Arguments[1] : "", Passed, Failed);
    }

    for (const auto& Module : StandIn::Modules) {
        Module->ShutdownModule();
    }
    StandIn::Objects.clear();
    std::printf("%d passed, %d failed; the library took %lld blocks from FMemory, and kept %lld\n",
                Passed, Failed, StandIn::BlocksEver, StandIn::Blocks);
    const bool bClean =
        StandIn::BlocksEver > 0 && StandIn::Blocks == 0 && StandIn::Complaints.IsEmpty();
    return bOpened && bClean && Passed > 0 && Failed == 0 ? 0 : 1;
}
