//! `page-bindgen WASM FOLDER` writes the page's module and its JavaScript, as `scripts/build-page.sh` has `wasm-bindgen`
//! do. The whole of that program takes several times as long to build, because it holds a test runner and a web server.

use std::{env, error::Error};

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { return Err("give the wasm file, and a folder for the result".into()) };
    let mut bindgen = Bindgen::new();
    bindgen.web(true)?.input_path(wasm).out_name("page").remove_name_section(true).omit_default_module_path(false);
    Ok(bindgen.generate(folder)?)
}
