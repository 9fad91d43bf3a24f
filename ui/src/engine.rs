//! The bridge to the window: one function for each request in `shotlock_model::api`.

use serde::{Serialize, de::DeserializeOwned};
use shotlock_model::{Error, Result, api::*};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["window", "__TAURI__", "core"])]
    async fn invoke(command: &str, arguments: js_sys::Object) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = ["window", "__TAURI__", "event"])]
    async fn listen(event: &str, handler: JsValue) -> Result<JsValue, JsValue>;

    type TauriEvent;
    #[wasm_bindgen(method, getter)]
    fn payload(this: &TauriEvent) -> String;
}

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $reply:ty;)+) => {
        $(pub async fn $name($($argument: $kind),*) -> Result<$reply> {
            ask(stringify!($name), &($($argument,)*)).await
        })+
    };
}

shotlock_model::requests!(functions);

/// Both ways, values travel as JSON text: JavaScript's numbers would round a 64-bit seed.
async fn ask<T: DeserializeOwned>(name: &str, arguments: &impl Serialize) -> Result<T> {
    let arguments = serde_json::to_string(arguments).map_err(broken)?;
    serde_json::from_str(&send(name, &arguments).await?).map_err(broken)
}

async fn send(name: &str, arguments: &str) -> Result<String> {
    let message = js_sys::Object::new();
    for (key, value) in [("name", name), ("arguments", arguments)] {
        js_sys::Reflect::set(&message, &key.into(), &value.into()).map_err(refused)?;
    }
    Ok(invoke("ask", message).await.map_err(refused)?.as_string().unwrap_or_default())
}

/// Calls `on_notice` for as long as the page lives.
pub async fn follow(on_notice: impl Fn(Result<Notice>) + 'static) -> Result<()> {
    let read = move |event: TauriEvent| on_notice(serde_json::from_str(&event.payload()).map_err(broken));
    listen(NOTICE_EVENT, Closure::<dyn Fn(TauriEvent)>::new(read).into_js_value()).await.map_err(refused)?;
    Ok(())
}

fn refused(reason: JsValue) -> Error {
    let json = js_sys::JSON::stringify(&reason).ok().and_then(|json| json.as_string()).unwrap_or_default();
    serde_json::from_str(&json).unwrap_or_else(|_| broken(json))
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("The window and its page did not understand each other: {cause}. Restart Shotlock."))
}
