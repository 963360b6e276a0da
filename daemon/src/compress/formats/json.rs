//! Says what a JSON answer that is too long to show holds: its fields, the lengths of its arrays, and how often each
//! value occurs in fields that have few. Unless all of the JSON could be read, it names only the fields.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::compress::capture::Line;
use crate::compress::template::hash;
use crate::text;

const MAX_FIELDS: usize = 80;
const MAX_VALUES: usize = 8;
const VALUE_CHARS: usize = 40;
const PATH_CHARS: usize = 120;
/// The document starts within this many lines, after a progress meter or a banner.
const LEAD_LINES: usize = 6;

#[derive(Default)]
struct Field {
    path: String,
    /// How many arrays are at this path, and their total length.
    arrays: u64,
    items: u64,
    is_rounded: bool,
    /// By the hash of a value, its start and how often it occurs.
    values: BTreeMap<u64, (String, u64)>,
}

/// One line of at most `room` bytes, if the lines hold JSON.
pub fn note(lines: &[Line], room: usize) -> Option<String> {
    let start = lines.iter().take(LEAD_LINES).position(|line| line.text.starts_with(['{', '[']))?;
    let mut source = String::new();
    for line in &lines[start..] {
        source.push_str(if line.is_whole() { &line.text } else { &line.text[..line.cut.at] });
        if !line.is_whole() {
            break;
        }
        source.push('\n');
    }
    let (mut fields, mut documents) = (Vec::new(), 0);
    let mut reader = serde_json::Deserializer::from_str(source.trim_end());
    let error = loop {
        match (Survey { fields: &mut fields, path: String::new() }).deserialize(&mut reader) {
            Ok(()) => documents += 1,
            Err(error) => break error,
        }
    };
    // `[12:00] started` begins like JSON, and `[1] 4242` even parses.
    let read_most = error.is_eof() || error.line() * 2 > lines.len() - start;
    // The reader also meets the end after the last document, so only a second reading tells that none was cut short.
    let is_valid = || serde_json::Deserializer::from_str(&source).into_iter::<IgnoredAny>().all(|it| it.is_ok());
    let is_whole =
        lines.iter().all(Line::is_whole) && is_valid() && !lines[..start].iter().any(|it| it.text.contains('{'));
    if !read_most || (documents == 0 && !error.is_eof()) || fields.is_empty() {
        return None;
    }
    let mut note = String::from(if is_whole { "[JSON" } else { "[JSON, of which only a part was read, has" });
    if is_whole && documents > 1 {
        let _ = write!(note, ", {documents} documents");
    }
    note.push(':');
    let entries =
        fields.iter().map(|field| if is_whole { format!(" {field};") } else { format!(" {};", field.name()) });
    for entry in entries.chain((fields.len() == MAX_FIELDS).then(|| " …;".to_owned())) {
        if note.len() + entry.len() + 8 > room {
            note.push_str(" …;");
            break;
        }
        note.push_str(&entry);
    }
    note.pop();
    Some(note + "]\n").filter(|note| note.len() <= room)
}

impl Field {
    fn name(&self) -> String {
        if self.path.is_empty() { ".".to_owned() } else { text::one_line(&self.path, PATH_CHARS) }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name())?;
        match self.arrays {
            0 => {}
            1 => write!(out, " has {} items", self.items)?,
            arrays => write!(out, " has {} items in {arrays} arrays", self.items)?,
        }
        let mut few: Vec<_> =
            self.values.values().filter(|_| self.values.len() <= MAX_VALUES && !self.is_rounded).collect();
        few.sort();
        for (nth, (value, count)) in few.into_iter().enumerate() {
            write!(out, "{}{value}", if nth == 0 { " = " } else { ", " })?;
            if *count > 1 {
                write!(out, " ×{count}")?;
            }
        }
        Ok(())
    }
}

/// Tallies a value as it is parsed, so that no tree of it is built.
struct Survey<'a> {
    fields: &'a mut Vec<Field>,
    path: String,
}

impl Survey<'_> {
    fn field(&mut self) -> Option<&mut Field> {
        let known = self.fields.iter().position(|field| field.path == self.path);
        if known.is_none() && self.fields.len() < MAX_FIELDS {
            self.fields.push(Field { path: self.path.clone(), ..Field::default() });
            return self.fields.last_mut();
        }
        self.fields.get_mut(known?)
    }

    fn tally<E>(mut self, value: impl fmt::Display) -> Result<(), E> {
        if let Some(field) = self.field().filter(|field| field.values.len() <= MAX_VALUES) {
            let value = value.to_string();
            field.values.entry(hash(&value)).or_insert_with(|| (text::one_line(&value, VALUE_CHARS), 0)).1 += 1;
        }
        Ok(())
    }

    fn inner(&mut self, step: &str) -> Survey<'_> {
        Survey { path: format!("{}{step}", self.path), fields: self.fields }
    }
}

impl<'de> DeserializeSeed<'de> for Survey<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Survey<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.tally("null")
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.tally(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.tally(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.tally(value)
    }

    fn visit_f64<E: Error>(mut self, value: f64) -> Result<(), E> {
        // An integer of over 64 bits has been rounded, and may now equal another.
        self.field().into_iter().for_each(|field| field.is_rounded |= value.abs() >= i64::MAX as f64);
        self.tally(value)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.tally(format_args!("\"{value}\""))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.field().into_iter().for_each(|field| field.arrays += 1);
        while items.next_element_seed(self.inner("[]"))?.is_some() {
            self.field().into_iter().for_each(|field| field.items += 1);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            // In quotes, a key with a dot is not counted with a nested one.
            let step = if key.contains(['.', '[']) { format!(".{key:?}") } else { format!(".{key}") };
            entries.next_value_seed(self.inner(&step))?;
        }
        Ok(())
    }
}
