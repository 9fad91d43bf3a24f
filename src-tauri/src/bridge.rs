//! The page's one command. It hands each request in `shotlock_model::api` to the handler of the same name.

use std::sync::Arc;

use shotlock_model::{Error, Result, api::*};
use tauri::{State, async_runtime};

use crate::host::Host;

#[tauri::command]
pub async fn ask(host: State<'_, Arc<Host>>, name: String, arguments: String) -> Result<String> {
    let host = host.inner().clone();
    // As a task of its own, a handler that panics is an error on the page, and not a request that never returns.
    async_runtime::spawn(async move { dispatch(&host, &name, &arguments).await }).await.map_err(crashed)?
}

pub fn crashed(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("Shotlock hit a fault of its own: {cause}. Try again, and report it if it comes back."))
}

macro_rules! dispatcher {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) -> $reply:ty;)+) => {
        async fn dispatch(host: &Host, name: &str, arguments: &str) -> Result<String> {
            let unreadable = |cause: serde_json::Error| Error::bad_input(format!("{name}: {cause}."));
            match name {
                $(stringify!($name) => {
                    let ($($argument,)*): ($($kind,)*) = serde_json::from_str(arguments).map_err(unreadable)?;
                    let reply: $reply = Box::pin(host.$name($($argument),*)).await?;
                    serde_json::to_string(&reply).map_err(unreadable)
                })+
                _ => Err(Error::failed(format!("The window has no request \"{name}\". Build it and its page again."))),
            }
        }
    };
}

shotlock_model::requests!(dispatcher);
