//! Launchers such as `npx` and `uv run`, which find or set up a command and then run it.
//!
//! Their options are too many to know, so each word that may start the command meets the deny rules. To an allow list
//! they are interpreters.

use crate::policy::judge::Certainty;
use crate::policy::values::{Argument, joined_arguments, option_values};
use crate::policy::{Judge, Verdict};
use crate::programs::{Launch, Property, Runner};

impl Judge<'_> {
    pub fn launcher(&mut self, launch: &Launch<Argument>) -> Verdict {
        let certainty = match launch.program.runner {
            Some(Runner::Wrapper) => return Ok(()),
            Some(Runner::Launcher) | None => Certainty::Likely,
            Some(Runner::Script | Runner::Module | Runner::Task) => Certainty::Possible,
        };
        let outer = self.certainty;
        self.certainty = certainty.max(outer);
        for &start in &launch.starts {
            let words = launch.command(start);
            if launch.is_text(&words[0]) {
                self.code_in_sh(&joined_arguments(&words))?
            } else {
                self.run_inner(&words)?
            }
        }
        for property in launch.program.properties {
            if let Property::TextIn(options) = property {
                option_values(options, launch.own()).iter().try_for_each(|code| self.code_in_sh(code))?;
            }
        }
        self.certainty = outer;
        Ok(())
    }
}
