//! Compiles Tacit's C into the crate.

fn main() {
    let library = "../../extraction/c";
    println!("cargo::rerun-if-changed={library}");
    println!("cargo::rerun-if-changed=src/library.c");
    cc::Build::new()
        .file("src/library.c")
        .include(library)
        .opt_level(2)
        .compile("tacit_rustls");
}
