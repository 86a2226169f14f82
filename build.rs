//! Lists the Lua modules to embed, and sets the linker flags of a Lua module.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect_lua_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect_lua_files(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "lua") {
            files.push(path);
        }
    }
    Ok(())
}

/// One `embed!` line, for `src/binding/entry.rs`.
fn embed_line(root: &Path, file: &Path) -> String {
    let relative = file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace('\\', "/");
    let module = relative.trim_end_matches(".lua").trim_end_matches("/init");
    format!("embed!(luaopen_{}, c\"@{relative}\", {file:?});\n", module.replace('/', "_"))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("lua");
    let mut files = Vec::new();
    collect_lua_files(&root.join("aoi"), &mut files)?;
    files.sort();
    let lines: String = files.iter().map(|file| embed_line(&root, file)).collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), lines)?;
    println!("cargo::rerun-if-changed=lua/aoi");

    match env::var("CARGO_CFG_TARGET_OS")?.as_str() {
        // Lua's symbols come from the host process.
        "macos" => println!("cargo::rustc-link-arg-cdylib=-Wl,-undefined,dynamic_lookup"),
        "windows" => {}
        // Lua unloads a module when its state closes, but Rust's thread destructors run later.
        _ => println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete"),
    }
    Ok(())
}
