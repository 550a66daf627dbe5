//! Tells the crate which sanitizer it is built with. `cfg(sanitize)` would need a nightly compiler.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let sanitizers = std::env::var("CARGO_CFG_SANITIZE").unwrap_or_default();
    for (name, cfg) in [("address", "asan"), ("thread", "tsan")] {
        println!("cargo::rustc-check-cfg=cfg({cfg})");
        if sanitizers.split(',').any(|sanitizer| sanitizer == name) {
            println!("cargo::rustc-cfg={cfg}");
        }
    }
}
