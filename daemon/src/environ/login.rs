//! The cache of login PATHs, and when it is refreshed.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use parking_lot::{Condvar, Mutex};

use super::probe::{self, Mode};
use super::startup::Account;
use super::{Variables, path};
use crate::model::LoginPath;
use crate::sys;

/// How long after a detection starts a command still waits for it.
const HOLD: Duration = Duration::from_millis(2500);
/// A slow shell goes on in the background for this long, and later commands get its answer.
const GIVE_UP: Duration = Duration::from_secs(45);
const FALLBACK: &str = "common folders";

pub struct LoginPaths {
    entries: Mutex<HashMap<String, Entry>>,
    detected: Condvar,
    save: Box<dyn Fn(LoginPath) + Send + Sync>,
}

#[derive(Default)]
struct Entry {
    known: Option<LoginPath>,
    detection: Option<Detection>,
}

struct Detection {
    fingerprint: String,
    hold_until: Instant,
    /// Shells that have not been reaped, so that their ids are still theirs.
    shells: Vec<u32>,
}

impl LoginPaths {
    pub fn new(stored: Vec<LoginPath>, save: impl Fn(LoginPath) + Send + Sync + 'static) -> Arc<Self> {
        let entries = stored.into_iter().map(|it| (it.key.clone(), Entry { known: Some(it), detection: None }));
        Arc::new(Self { entries: Mutex::new(entries.collect()), detected: Condvar::new(), save: Box::new(save) })
    }

    /// Starts a detection if the cache has nothing current for this client. Never waits.
    pub fn warm(self: &Arc<Self>, client: &Variables) {
        self.detect(&Account::of(client), false);
    }

    /// Detects again although no start-up file has changed: one that they read may have.
    pub fn refresh(self: &Arc<Self>, client: &Variables) {
        self.detect(&Account::of(client), true);
    }

    /// The login PATH for this client. Blocks for a detection that has only just begun.
    pub fn get(self: &Arc<Self>, client: &Variables) -> LoginPath {
        let account = Account::of(client);
        let key = self.detect(&account, false);
        let mut entries = self.entries.lock();
        while let Some(until) = entries.get(&key).and_then(|entry| Some(entry.detection.as_ref()?.hold_until))
            && !self.detected.wait_until(&mut entries, until).timed_out()
        {}
        let known = entries.get(&key).and_then(|entry| entry.known.clone());
        drop(entries);
        known.unwrap_or_else(|| fallback(&account, String::new(), "has not answered yet"))
    }

    /// Whether this PATH is only our fallback, because no shell answered.
    pub fn is_fallback(login: &LoginPath) -> bool {
        login.source.starts_with(FALLBACK)
    }

    pub fn known(&self, client: &Variables) -> Option<LoginPath> {
        self.entries.lock().get(&Account::of(client).key())?.known.clone()
    }

    pub fn newest(&self) -> Option<DateTime<Utc>> {
        self.entries.lock().values().filter_map(|entry| Some(entry.known.as_ref()?.detected_at)).max()
    }

    /// Ends the shells that are still being asked.
    pub fn close(&self) {
        self.entries.lock().values_mut().filter_map(|entry| entry.detection.take()).for_each(Detection::abandon);
    }

    /// Returns the account's key.
    fn detect(self: &Arc<Self>, account: &Account, again: bool) -> String {
        let (key, system_path) = (account.key(), sys::system_path());
        let system_path = system_path.map(|path| path.to_string_lossy().into_owned());
        let fingerprint = system_path.clone().unwrap_or_else(|| account.fingerprint());
        let mut entries = self.entries.lock();
        let entry = entries.entry(key.clone()).or_default();
        let is_current = entry.known.as_ref().is_some_and(|known| known.fingerprint == fingerprint);
        if (is_current && !again) || entry.detection.as_ref().is_some_and(|it| it.fingerprint == fingerprint) {
            return key;
        }
        if let Some(path) = system_path {
            (self.save)(entry.known.insert(found(account, fingerprint, path, "the registry".to_owned())).clone());
            return key;
        }
        // A shell that gave no answer from these very files is not worth a second wait.
        let failed = is_current && entry.known.as_ref().is_some_and(Self::is_fallback);
        let hold_until = Instant::now() + if failed { Duration::ZERO } else { HOLD };
        let detection = Detection { fingerprint: fingerprint.clone(), hold_until, shells: Vec::new() };
        entry.detection.replace(detection).into_iter().for_each(Detection::abandon);
        let (paths, account) = (Arc::clone(self), account.clone());
        if let Err(error) = std::thread::Builder::new().spawn(move || paths.ask_shells(&account, &fingerprint)) {
            tracing::warn!("cannot detect the PATH: {error}");
            entry.detection = None;
        }
        key
    }

    /// Asks both kinds of shell at once, so that one that stalls does not keep us from the other's answer.
    fn ask_shells(&self, account: &Account, fingerprint: &str) {
        let (sender, receiver) = mpsc::channel();
        let start = |mode| {
            let mut shell = probe::start(account, mode).ok()?;
            let (output, sender) = (shell.stdout.take()?, sender.clone());
            let _ = std::thread::Builder::new().spawn(move || sender.send((mode, probe::answer(output))));
            Some(shell)
        };
        let shells = [start(Mode::Login), start(Mode::Interactive)];
        drop(sender);
        let ids: Vec<u32> = shells.iter().flatten().map(std::process::Child::id).collect();
        let mut wanted = self.update(account, fingerprint, |entry| {
            entry.detection.iter_mut().for_each(|detection| detection.shells.clone_from(&ids));
        });
        let (deadline, mut answers) = (Instant::now() + GIVE_UP, [None, None]);
        while wanted
            && let Ok((mode, answer)) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            answers[mode as usize] = answer;
            if let Some(partial) = combined(account, "", &answers) {
                wanted = self.update(account, fingerprint, |entry| {
                    entry.known.get_or_insert(partial);
                });
            }
        }
        let result = combined(account, fingerprint, &answers);
        let result = result.unwrap_or_else(|| fallback(account, fingerprint.to_owned(), "gave no answer"));
        self.update(account, fingerprint, |entry| {
            tracing::info!("PATH from {}", result.source);
            (self.save)(result.clone());
            *entry = Entry { known: Some(result), detection: None };
        });
        self.detected.notify_all();
        for mut shell in shells.into_iter().flatten() {
            sys::kill_group(shell.id());
            let _ = shell.wait();
        }
    }

    /// Does nothing, and says so, if this detection has been abandoned.
    fn update(&self, account: &Account, fingerprint: &str, change: impl FnOnce(&mut Entry)) -> bool {
        let mut entries = self.entries.lock();
        let is_ours = |entry: &&mut Entry| entry.detection.as_ref().is_some_and(|it| it.fingerprint == fingerprint);
        entries.get_mut(&account.key()).filter(is_ours).map(change).is_some()
    }
}

impl Detection {
    fn abandon(self) {
        self.shells.into_iter().for_each(sys::kill_group);
    }
}

fn combined(account: &Account, fingerprint: &str, [login, interactive]: &[Option<String>; 2]) -> Option<LoginPath> {
    let kind = login.as_ref().map(|_| "login").or(interactive.as_ref().map(|_| "interactive"))?;
    let path = path::of_both_shells(login.as_deref().unwrap_or_default(), interactive.as_deref().unwrap_or_default());
    Some(found(account, fingerprint.to_owned(), path, format!("the {kind} shell ({})", account.shell.display())))
}

fn fallback(account: &Account, fingerprint: String, trouble: &str) -> LoginPath {
    let source = format!("{FALLBACK}, since {} {trouble}", account.shell.display());
    found(account, fingerprint, path::of_common_folders(&account.home), source)
}

fn found(account: &Account, fingerprint: String, path: String, source: String) -> LoginPath {
    LoginPath { key: account.key(), fingerprint, path, source, detected_at: Utc::now() }
}
