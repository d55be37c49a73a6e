//! Compiles the arena, and links the shared library that is in the folder `KARAKURI_LIB_DIR`.

fn main() {
    println!("cargo::rerun-if-changed=../c");
    println!("cargo::rerun-if-changed=../../include");
    println!("cargo::rerun-if-changed=src/glue.c");
    println!("cargo::rerun-if-env-changed=KARAKURI_LIB_DIR");
    cc::Build::new()
        .files(["../c/arena/arena.c", "src/glue.c"])
        .includes(["../../include", "../c/arena"])
        .flag_if_supported("-ffp-contract=off")
        .warnings_into_errors(true)
        .compile("arena");

    if let Ok(folder) = std::env::var("KARAKURI_LIB_DIR") {
        println!("cargo::rustc-link-search={folder}");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
    }
    println!("cargo::rustc-link-lib=dylib=karakuri");
}
