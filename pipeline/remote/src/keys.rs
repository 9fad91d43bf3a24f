//! Keys, from the environment or the system's keychain. The keychain holds one for each host.

use std::{
    collections::BTreeMap,
    env,
    sync::{Mutex, MutexGuard, PoisonError},
};

use reqwest::Url;
use shotlock_model::{Error, Result, generator::Kind};

const SERVICE: &str = "shotlock";
/// A shorter key is not hidden, since it would be found in any text.
const SHORTEST_HIDDEN: usize = 6;

/// Every key that this process has held.
static HELD: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// The keys that were given to this process itself, by their hosts.
static GIVEN: Mutex<BTreeMap<String, Key>> = Mutex::new(BTreeMap::new());

/// A key cannot be shown or stored: only this crate reads it.
#[derive(Clone)]
pub struct Key(pub(crate) String);

impl Key {
    /// Returns `None` where the text is nothing but space. Quotes that were copied with the key are dropped.
    pub fn new(text: &str) -> Option<Self> {
        let key = Some(text.trim().trim_matches(['"', '\''])).filter(|key| !key.is_empty())?.to_owned();
        let mut held = HELD.lock().unwrap_or_else(PoisonError::into_inner);
        if !held.contains(&key) {
            held.push(key.clone());
        }
        Some(Self(key))
    }
}

fn entry(url: &str) -> keyring::Result<keyring::Entry> {
    if env::var_os("SHOTLOCK_KEYCHAIN").is_some_and(|choice| choice == "off") {
        return Err(keyring::Error::NoDefaultStore);
    }
    keyring::Entry::new(SERVICE, &host_of(url))
}

fn host_of(url: &str) -> String {
    Url::parse(url).map_or(url.into(), |url| url.origin().ascii_serialization())
}

fn given() -> MutexGuard<'static, BTreeMap<String, Key>> {
    GIVEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts the host's key in the keychain, or else holds it until the process ends. Says whether the keychain took it.
pub fn keep(url: &str, key: &Key) -> bool {
    let is_stored = store(url, Some(key)).is_ok();
    if !is_stored {
        given().insert(host_of(url), key.clone());
    }
    is_stored
}

/// A key that was stored for a host that is not the maker's own comes before the maker's variable.
pub fn find(url: &str, variables: &[&str], variables_first: bool) -> Option<Key> {
    let from_environment = || variables.iter().find_map(|name| Key::new(&env::var(name).ok()?));
    let stored = || Key::new(&entry(url).and_then(|entry| entry.get_password()).ok()?);
    let held = given().get(&host_of(url)).cloned();
    let from_keychain = || held.or_else(stored);
    if variables_first { from_environment().or_else(from_keychain) } else { from_keychain().or_else(from_environment) }
}

/// With `None`, it takes the host's key out of the keychain.
pub fn store(url: &str, key: Option<&Key>) -> Result<()> {
    given().remove(&host_of(url));
    let stored = entry(url).and_then(|entry| match key {
        Some(key) => entry.set_password(&key.0),
        None => entry.delete_credential(),
    });
    match stored {
        Ok(()) | Err(keyring::Error::NoEntry) => Ok(()),
        Err(keyring::Error::NoDefaultStore) => Err(Error::failed(
            "This machine has no keychain running, or it is turned off. Put the key in the environment instead.",
        )),
        Err(cause) => {
            Err(Error::failed(format!("The keychain refused: {cause}. Put the key in the environment instead.")))
        }
    }
}

/// Services and programs repeat keys in their errors, and errors are stored.
pub fn hidden_in(text: &str) -> String {
    let usual = Kind::ALL.iter().flat_map(|kind| kind.key_variables()).filter_map(|name| env::var(name).ok());
    let held = HELD.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let keys = held.into_iter().chain(usual).filter(|key| key.trim().len() >= SHORTEST_HIDDEN);
    keys.fold(text.into(), |text: String, key| text.replace(key.trim(), "[the key]"))
}
