//! Compiles the C files in `kernel/`, and links them in.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=kernel");
    println!("cargo::rerun-if-env-changed=MACOS_CALLS");
    let out = env::var("OUT_DIR").unwrap();
    let status = Command::new("kernel/compile").arg(&out).status().unwrap();
    assert!(status.success(), "kernel/compile failed");
    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-lib=static=kernel");
}
