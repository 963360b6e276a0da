//! Reads the output beside the emulator, to learn what that does not tell: whether a program only adds lines, and when
//! it clears the screen.

use vte::Params;

/// Something that must be dealt with before the emulator carries it out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turn {
    Clear,
    EnterAlternate,
    LeaveAlternate,
}

#[derive(Default)]
pub(super) struct Moves {
    /// These three are for the reader to take.
    pub turn: Option<Turn>,
    pub has_drawn: bool,
    pub has_printed: bool,
    line: Line,
    is_home: bool,
}

/// What has come since the last line feed.
#[derive(Clone, Copy, Default, PartialEq)]
enum Line {
    #[default]
    Empty,
    Text,
    /// Text, and then a carriage return.
    Returned,
}

impl vte::Perform for Moves {
    fn print(&mut self, _: char) {
        self.has_drawn |= self.line == Line::Returned;
        (self.line, self.has_printed, self.is_home) = (Line::Text, true, false);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => (self.line, self.is_home) = (Line::Empty, false),
            b'\r' if self.line == Line::Text => self.line = Line::Returned,
            0x08 => self.has_drawn = true,
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _ignore: bool, action: char) {
        let mut numbers = params.iter().map(|values| values.first().copied().unwrap_or(0));
        match (intermediates, action) {
            ([b'?'], 'h' | 'l') if numbers.any(|mode| mode == 1049) => {
                self.turn = Some(if action == 'h' { Turn::EnterAlternate } else { Turn::LeaveAlternate });
            }
            ([], 'J') => match numbers.next().unwrap_or(0) {
                0 if self.is_home => self.turn = Some(Turn::Clear),
                2 | 3 => self.turn = Some(Turn::Clear),
                _ => {}
            },
            ([], 'H' | 'f') => self.is_home = numbers.all(|number| number <= 1),
            ([], 'A'..='G' | 'L' | 'M' | 'P' | 'S' | 'T' | 'X' | '@' | '`' | 'a' | 'b' | 'd' | 'e' | 'u') => {
                self.is_home = false;
            }
            _ => return,
        }
        self.has_drawn = true;
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'c') => self.turn = Some(Turn::Clear),
            // Going back to a saved place, going up, going down, and the characters for drawing boxes.
            ([], b'8' | b'M' | b'D' | b'E') | ([b'('], b'0') => {}
            _ => return,
        }
        self.has_drawn = true;
    }

    fn terminated(&self) -> bool {
        self.turn.is_some()
    }
}
