//! What the shell does with text: `text` parses it, `walk` visits its commands, and `expand` turns their words into
//! arguments. The other files follow what the shell itself then does; programs are left to `commands`.

mod arithmetic;
mod builtins;
mod cd;
mod declarations;
mod expand;
mod redirects;
mod text;
mod variables;
mod walk;
mod windows;
mod zsh;
