//! Lists the files under lua/aoi to embed, and sets the linker flags of a Lua module.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The extensions of the files that become modules which return their text.
const TEXT_FILES: [&str; 3] = ["css", "html", "js"];

fn collect_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect_files(&path, files)?;
        } else {
            files.push(path);
        }
    }
    Ok(())
}

/// Writes a Lua file that returns the text of another file.
fn wrap_in_lua(file: &Path, wrapper: &Path) -> io::Result<()> {
    let text = fs::read_to_string(file)?;
    let mut level = String::from("=");
    while text.contains(&format!("]{level}")) {
        level.push('=');
    }
    fs::write(wrapper, format!("return [{level}[\n{text}]{level}]"))
}

/// One `embed!` line, for `src/binding/entry.rs`.
///
/// `aoi/a.lua` is the module `aoi.a`, and `aoi/a.js` is `aoi.a_js`.
fn embed_line(root: &Path, file: &Path, out: &Path) -> io::Result<String> {
    let relative = file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace('\\', "/");
    let symbol = relative.trim_end_matches(".lua").trim_end_matches("/init").replace(['/', '.'], "_");
    let source = match file.extension().and_then(|extension| extension.to_str()) {
        Some("lua") => file.to_owned(),
        Some(extension) if TEXT_FILES.contains(&extension) => {
            let wrapper = out.join(format!("{symbol}.lua"));
            wrap_in_lua(file, &wrapper)?;
            wrapper
        }
        _ => return Ok(String::new()),
    };
    Ok(format!("embed!(luaopen_{symbol}, c\"@{relative}\", {source:?});\n"))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("lua");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = Vec::new();
    collect_files(&root.join("aoi"), &mut files)?;
    files.sort();
    let lines = files.iter().map(|file| embed_line(&root, file, &out)).collect::<io::Result<String>>()?;
    fs::write(out.join("embedded.rs"), lines)?;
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
