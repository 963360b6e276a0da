//! The cache of what users' shells have, and when it is refreshed.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::{Condvar, Mutex};

use super::probe::{self, Answer, Mode};
use super::startup::Account;
use super::{Variables, inherit, path};
use crate::model::Login;
use crate::sys;

/// How long after a detection starts a command still waits for it.
const HOLD: Duration = Duration::from_millis(2500);
/// A slow shell goes on in the background for this long, and later commands get its answer.
const GIVE_UP: Duration = Duration::from_secs(45);
/// After this long without an answer from the shell of a terminal, lesser ones are asked too.
const STALLED: Duration = Duration::from_millis(1500);
/// A new session has an answer of this age renewed: the start-up files may read others, which have changed.
const STALE: TimeDelta = TimeDelta::hours(1);
const FALLBACK: &str = "common folders";

pub struct Logins {
    entries: Mutex<HashMap<String, Entry>>,
    detected: Condvar,
    /// Its keys die with the process, so that a stored fingerprint tells nothing of the secrets in what was hashed.
    hasher: RandomState,
    save: Box<dyn Fn(Login) + Send + Sync>,
}

#[derive(Default)]
struct Entry {
    known: Option<Arc<Login>>,
    detection: Option<Detection>,
}

struct Detection {
    fingerprint: String,
    hold_until: Instant,
    /// Shells that have not been reaped, so that their ids are still theirs.
    shells: Vec<u32>,
}

/// When to ask a shell although none of its start-up files has changed.
#[derive(Clone, Copy, PartialEq)]
enum Again {
    Never,
    IfStale,
    Now,
}

impl Logins {
    pub fn new(stored: Vec<Login>, save: impl Fn(Login) + Send + Sync + 'static) -> Arc<Self> {
        let entries =
            stored.into_iter().map(|it| (it.key.clone(), Entry { known: Some(Arc::new(it)), detection: None }));
        Arc::new(Self {
            entries: Mutex::new(entries.collect()),
            detected: Condvar::new(),
            hasher: RandomState::new(),
            save: Box::new(save),
        })
    }

    /// Starts a detection if the cache has nothing current for this client. Never waits.
    pub fn warm(self: &Arc<Self>, client: &Variables) {
        self.detect(&Account::of(client), Again::IfStale);
    }

    /// Detects again although no start-up file has changed: one that they read may have.
    pub fn refresh(self: &Arc<Self>, client: &Variables) {
        self.detect(&Account::of(client), Again::Now);
    }

    /// What this client's user has. Blocks for a detection that has only just begun.
    pub fn get(self: &Arc<Self>, client: &Variables) -> Arc<Login> {
        let account = Account::of(client);
        let key = self.detect(&account, Again::Never);
        let mut entries = self.entries.lock();
        while let Some(until) = entries.get(&key).and_then(|entry| Some(entry.detection.as_ref()?.hold_until))
            && !self.detected.wait_until(&mut entries, until).timed_out()
        {}
        let known = entries.get(&key).and_then(|entry| entry.known.clone());
        drop(entries);
        known.unwrap_or_else(|| Arc::new(fallback(&account, "", "has not answered yet")))
    }

    /// Whether this is only our fallback, because no shell answered.
    pub fn is_fallback(login: &Login) -> bool {
        login.source.starts_with(FALLBACK)
    }

    pub fn known(&self, client: &Variables) -> Option<Arc<Login>> {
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
    fn detect(self: &Arc<Self>, account: &Account, again: Again) -> String {
        let (key, registry) = (account.key(), sys::system_variables());
        let fingerprint =
            registry.as_ref().map_or_else(|| account.fingerprint(), |it| self.hasher.hash_one(it).to_string());
        let mut entries = self.entries.lock();
        let entry = entries.entry(key.clone()).or_default();
        let current = entry.known.as_deref().filter(|known| known.fingerprint == fingerprint);
        let is_enough = |known: &Login| {
            again == Again::Never || (again == Again::IfStale && Utc::now() - known.detected_at < STALE)
        };
        if current.is_some_and(is_enough) || entry.detection.as_ref().is_some_and(|it| it.fingerprint == fingerprint) {
            return key;
        }
        if let Some(variables) = registry {
            let login = found(account, &fingerprint, "the registry".to_owned(), inherit::taken_from(variables));
            (self.save)(login.clone());
            entry.known = Some(Arc::new(login));
            return key;
        }
        // Nobody waits for a mere renewal, nor a second time for a shell that gave no answer from these very files.
        let is_awaited = current.is_none_or(|known| again == Again::Now && !Self::is_fallback(known));
        let hold_until = Instant::now() + if is_awaited { HOLD } else { Duration::ZERO };
        let detection = Detection { fingerprint: fingerprint.clone(), hold_until, shells: Vec::new() };
        entry.detection.replace(detection).into_iter().for_each(Detection::abandon);
        let (logins, account) = (Arc::clone(self), account.clone());
        if let Err(error) = std::thread::Builder::new().spawn(move || logins.ask_shells(&account, &fingerprint)) {
            tracing::warn!("cannot ask the user's shell: {error}");
            entry.detection = None;
        }
        key
    }

    /// Asks one shell that is both login and interactive. If that one stalls or gives no answer, as when `.bashrc`
    /// starts tmux, a shell of each single kind is asked too, and the best answer stands.
    fn ask_shells(&self, account: &Account, fingerprint: &str) {
        let ((sender, receiver), mut shells) = (mpsc::channel(), Vec::new());
        let mut ask = |mode, sender: mpsc::Sender<_>| {
            let Ok(mut shell) = probe::start(account, mode) else { return };
            let (output, reader) = (shell.stdout.take(), account.clone());
            let read = move || sender.send((mode, output.and_then(|output| probe::answer(&reader, output))));
            let _ = std::thread::Builder::new().spawn(read);
            let note = |entry: &mut Entry| entry.detection.iter_mut().for_each(|it| it.shells.push(shell.id()));
            if !self.update(account, fingerprint, note) {
                sys::kill_group(shell.id());
            }
            shells.push(shell);
        };
        let deadline = Instant::now() + GIVE_UP;
        ask(Mode::Terminal, sender.clone());
        let mut answers = BTreeMap::new();
        match receiver.recv_timeout(STALLED) {
            Ok((mode, Some(answer))) => drop(answers.insert(mode, answered(account, fingerprint, mode, answer))),
            _ => [Mode::Login, Mode::Interactive].into_iter().for_each(|mode| ask(mode, sender.clone())),
        }
        drop(sender);
        while !answers.contains_key(&Mode::Terminal)
            && let Ok((mode, answer)) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            let Some(login) = answer.map(|answer| answered(account, fingerprint, mode, answer)) else { continue };
            let interim = Arc::new(Login { fingerprint: String::new(), ..login.clone() });
            self.update(account, fingerprint, |entry| entry.known = entry.known.take().or(Some(interim)));
            answers.insert(mode, login);
        }
        let best = answers.into_values().next().unwrap_or_else(|| fallback(account, fingerprint, "gave no answer"));
        self.update(account, fingerprint, |entry| {
            tracing::info!("PATH and variables from {}", best.source);
            (self.save)(best.clone());
            *entry = Entry { known: Some(Arc::new(best)), detection: None };
        });
        self.detected.notify_all();
        for mut shell in shells {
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

fn answered(account: &Account, fingerprint: &str, mode: Mode, Answer { variables, definitions }: Answer) -> Login {
    let kind = match mode {
        Mode::Terminal => "login",
        Mode::Login => "non-interactive login",
        Mode::Interactive => "interactive",
    };
    let source = format!("the {kind} shell ({})", account.shell.display());
    found(account, fingerprint, source, Login { definitions, ..inherit::taken_from(variables) })
}

fn fallback(account: &Account, fingerprint: &str, trouble: &str) -> Login {
    let source = format!("{FALLBACK}, since {} {trouble}", account.shell.display());
    found(account, fingerprint, source, Login { path: path::of_common_folders(&account.home), ..Login::default() })
}

fn found(account: &Account, fingerprint: &str, source: String, login: Login) -> Login {
    Login { key: account.key(), fingerprint: fingerprint.to_owned(), source, detected_at: Utc::now(), ..login }
}
