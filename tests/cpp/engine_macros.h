// Names that Unreal, Windows or X11 have taken by the time that a game includes our header.
#define check(condition) this name is a macro
#define verify(condition) this name is a macro
#define ensure(condition) this name is a macro
#define TEXT(text) this name is a macro
#define min(a, b) this name is a macro
#define max(a, b) this name is a macro
#define PI this name is a macro
#define None this name is a macro
#define Status this name is a macro
#define Bool this name is a macro
#define Success this name is a macro
#define near this name is a macro
#define far this name is a macro
#define small this name is a macro
#define interface this name is a macro
