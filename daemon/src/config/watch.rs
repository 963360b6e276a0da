//! Tells when a settings file may have changed, without polling.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::shells::paths;

/// Writes count only when the file is closed, where the system can tell. The database may be in the same folder.
const WRITTEN: EventKindMask =
    if cfg!(target_os = "linux") { EventKindMask::ACCESS_CLOSE } else { EventKindMask::MODIFY_DATA };

/// One for the whole daemon, since a user may have only so many watchers.
#[derive(Default)]
pub struct FileWatch {
    changed: watch::Sender<()>,
    files: Arc<Mutex<Vec<Weak<[PathBuf]>>>>,
    /// Made on first use, with the folders that it watches.
    watcher: Mutex<Option<(RecommendedWatcher, BTreeSet<PathBuf>)>>,
}

/// Files are watched for as long as this is held.
pub struct Watched {
    _files: Arc<[PathBuf]>,
}

impl FileWatch {
    /// Is told of a change in any watched file.
    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Watches the files' folders, since editors replace a file, and a link's target's too. A folder that does not
    /// exist yet, or a system that has no watches left, is no error: settings are read at every call anyway. Blocks.
    pub fn watch<'a>(&self, files: impl Iterator<Item = &'a Path>) -> Watched {
        let in_real_folder = |file: &Path| Some(paths::real(file.parent()?).join(file.file_name()?));
        let own: Arc<[PathBuf]> =
            files.flat_map(|file| in_real_folder(file).into_iter().chain([paths::real(file)])).collect();
        let mut watcher = self.watcher.lock();
        let wanted: BTreeSet<PathBuf> = {
            let mut all = self.files.lock();
            all.retain(|files| files.strong_count() > 0);
            all.push(Arc::downgrade(&own));
            let all: Vec<_> = all.iter().filter_map(Weak::upgrade).collect();
            all.iter().flat_map(|files| files.iter().filter_map(|file| file.parent())).map(Path::to_owned).collect()
        };
        if watcher.is_none() {
            *watcher = self.start().ok().map(|started| (started, BTreeSet::new()));
        }
        if let Some((watcher, folders)) = &mut *watcher {
            folders.difference(&wanted).for_each(|folder| drop(watcher.unwatch(folder)));
            let mut is_watched = |folder: &PathBuf| {
                folders.contains(folder) || watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
            };
            *folders = wanted.into_iter().filter(|folder| is_watched(folder)).collect();
        }
        Watched { _files: own }
    }

    fn start(&self) -> notify::Result<RecommendedWatcher> {
        let (changed, files) = (self.changed.clone(), Arc::clone(&self.files));
        let tell = move |event: notify::Result<Event>| {
            let paths = event.map(|event| event.paths).unwrap_or_default();
            if files.lock().iter().filter_map(Weak::upgrade).any(|files| paths.iter().any(|it| files.contains(it))) {
                changed.send_replace(());
            }
        };
        let kinds = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME | WRITTEN;
        RecommendedWatcher::new(tell, Config::default().with_event_kinds(kinds))
    }
}
