//! Follows a setting whose values are in a list, or on the lines after its name.

use super::name::{Name, is_blank};
use crate::redact::reader::{Reader, Reading};

const LINE_BREAKS: &[&str] = &["\r\n", "\n"];

/// How a setting's values are laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// One value, right after the name.
    Beside,
    /// One value on the next line, perhaps after `value:`.
    Below,
    /// Strings between brackets.
    Brackets,
    /// YAML's list, whose dashes have this margin.
    Dashes(usize),
    /// One text of several lines with this margin, after YAML's `|` or `>`, or after three quotes.
    Block { margin: usize, is_quoted: bool },
}

/// Steps from a name's separator to its first value. `None` if it has none.
pub(super) fn read(name: &Name, reader: &mut Reader) -> Reading<Option<Layout>> {
    let (start, mut after) = (reader.at, *reader);
    // Until its line ends, a sign may be the start of a password.
    let held = |_| start;
    let sign = after.take(&["[", "|-", "|", ">-", ">", "\"\"\"", "'''"]).map_err(held)?;
    if sign == Some("[") && after.peek().map_err(held)?.is_some_and(|byte| b" \r\n\"'".contains(&byte)) {
        *reader = after;
        return Ok(Layout::Brackets.next(reader)?.then_some(Layout::Brackets));
    }
    if after.take(LINE_BREAKS).map_err(held)?.is_none() {
        return Ok(Some(Layout::Beside));
    }
    *reader = after;
    let is_quoted = matches!(sign, Some("\"\"\"" | "'''"));
    if !(is_quoted || name.has_colon && (sign.is_some() || name.starts_line())) {
        return Ok(None);
    }
    let margin = margin(reader)?;
    let start = reader.at;
    if sign.is_some() {
        return Ok(Some(Layout::Block { margin, is_quoted }));
    }
    if margin >= name.lead.len() && reader.take(&["- "]).map_err(|_| start)?.is_some() {
        return Ok(Some(Layout::Dashes(margin)));
    }
    if margin <= name.lead.len() {
        return Ok(None);
    }
    reader.take(&["value: "]).map_err(|_| start)?;
    Ok(Some(Layout::Below))
}

/// Steps over a line's indentation and a diff's `+`, and returns their width.
fn margin(reader: &mut Reader) -> Reading<usize> {
    let start = reader.at;
    reader.take(&["+"])?;
    Ok(reader.public(is_blank)?.end - start)
}

impl Layout {
    /// Steps from the end of one value to the start of the next, if there is one.
    pub fn next(self, reader: &mut Reader) -> Reading<bool> {
        let width = match self {
            Layout::Beside | Layout::Below => return Ok(false),
            Layout::Brackets => {
                reader.public(|byte| b" \t\r\n,+".contains(&byte))?;
                return Ok(matches!(reader.peek()?, Some(b'"' | b'\'')));
            }
            // Without a margin or quotes, nothing would end the block.
            Layout::Block { margin: 0, is_quoted: false } => return Ok(false),
            Layout::Dashes(margin) | Layout::Block { margin, .. } => margin,
        };
        reader.public(|byte| !b"\r\n".contains(&byte))?;
        if reader.take(LINE_BREAKS)?.is_none() || margin(reader)? != width {
            return Ok(false);
        }
        Ok(!matches!(self, Layout::Dashes(_)) || reader.take(&["- "])?.is_some())
    }
}
