//! Reads settings files on every use, so that an edit applies at once, and parses them only when they have changed.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use shellkeep_link::Places;

use super::{Conventions, Layer, Options, Settings, SettingsFile};
use crate::compress::Filters;

/// The owner's settings file and filters.
pub struct Base {
    pub(super) layer: Layer,
    pub(super) filters: Filters,
    pub(super) places: Places,
}

/// Each file's path and text.
type Texts = Vec<(PathBuf, String)>;

pub struct SettingsSource {
    places: Places,
    last: Mutex<Option<(Texts, Arc<Base>)>>,
}

impl SettingsSource {
    pub fn new(places: Places) -> Self {
        Self { places, last: Mutex::default() }
    }

    /// The owner's settings alone.
    pub fn settings(&self) -> Result<Settings, String> {
        Settings::new(&*self.base()?, &[], Conventions::default())
    }

    /// The owner's files, parsed. One that cannot be read or understood is an error, never the defaults.
    fn base(&self) -> Result<Arc<Base>, String> {
        let texts = self.read_all()?;
        let mut last = self.last.lock();
        if let Some((_, base)) = last.as_ref().filter(|(known, _)| *known == texts) {
            return Ok(Arc::clone(base));
        }
        let ((path, text), filters) = (&texts[0], &texts[1..]);
        let home = std::env::home_dir();
        let layer = Layer::new(&path.to_string_lossy(), SettingsFile::parse(path, text)?, None, home.as_deref())?;
        let filters = Filters::with_user(filters).map_err(|error| error.to_string())?;
        let base = Arc::new(Base { layer, filters, places: self.places.clone() });
        *last = Some((texts, Arc::clone(&base)));
        Ok(base)
    }

    /// Reads the settings file, and then each filter's.
    fn read_all(&self) -> Result<Texts, String> {
        let settings = self.places.settings_file();
        // A link to a missing file is not the same as having no settings.
        let text = match settings.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            _ => read_text(&settings)?,
        };
        let entries = self.places.filters().read_dir().into_iter().flatten().flatten();
        let mut filters: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| is_filter(path)).collect();
        filters.sort();
        let filters = filters.into_iter().map(|path| read_text(&path).map(|text| (path, text)));
        [Ok((settings, text))].into_iter().chain(filters).collect()
    }
}

/// One connection's view of the settings.
pub struct Overlay {
    pub options: Options,
    last: Mutex<Option<Resolved>>,
}

struct Resolved {
    base: Arc<Base>,
    config_text: Option<String>,
    settings: Arc<Settings>,
}

impl Overlay {
    pub fn new(options: Options) -> Self {
        Self { options, last: Mutex::default() }
    }

    pub fn last_settings(&self) -> Option<Arc<Settings>> {
        self.last.lock().as_ref().map(|resolved| Arc::clone(&resolved.settings))
    }

    pub fn settings(&self, source: &SettingsSource) -> Result<Arc<Settings>, String> {
        let (base, config_text) = (source.base()?, self.options.config.as_deref().map(read_text).transpose()?);
        let mut last = self.last.lock();
        if let Some(known) = last.as_ref().filter(|it| Arc::ptr_eq(&it.base, &base) && it.config_text == config_text) {
            return Ok(Arc::clone(&known.settings));
        }
        let config = self.options.config.as_ref().zip(config_text.as_ref()).map(|(path, text)| {
            let keys = SettingsFile::parse(path, text)?;
            Layer::new(&path.to_string_lossy(), keys, path.parent(), std::env::home_dir().as_deref())
        });
        let config = config.transpose()?;
        let further: Vec<&Layer> = config.iter().chain(&self.options.layers).collect();
        let settings = Arc::new(Settings::new(&base, &further, self.options.conventions)?);
        *last = Some(Resolved { base, config_text, settings: Arc::clone(&settings) });
        Ok(settings)
    }
}

/// Editors keep lock and backup files under names that start with a dot.
fn is_filter(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

/// A settings file's text. An error starts with its path.
pub fn read_text(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => format!("{}: the file is not UTF-8 text; save it as UTF-8", path.display()),
        _ => format!("{}: {error}", path.display()),
    })
}
