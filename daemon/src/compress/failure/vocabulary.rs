//! The table of words, phrases and marks that report a failure or a warning.

use std::sync::LazyLock;

use Severity::{Error, Trouble, Warning};

/// How alarming a line is. It only orders lines: the exit status alone says whether a command failed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    #[default]
    Plain,
    Warning,
    /// Speaks of a failure in passing: "could not connect".
    Trouble,
    /// Is labelled as one: "error:", "FAILED", "ValueError:".
    Error,
}

/// Where a term counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// As spelled, at the start of a line.
    Mark,
    /// In either case, unless it is part of a name or is denied, as in `0 errors`.
    Word,
    /// A word that can label a line, as in `error:`. Where it does not, it is at most trouble.
    Label,
    /// As spelled, or in either case after a colon, which is how Go and Node.js quote the system.
    Message,
    /// As the end of a class name that introduces a message: `ValueError: …`.
    Suffix,
    /// After one of `STATUS_NAMES`, or after `HTTP/1.1`.
    HttpStatus,
    /// As spelled, and followed by `code` or `status` and a number other than zero.
    ExitStatus,
}

/// Each list is separated by `|`. A term has three bytes or more.
const TABLE: &[(Usage, Severity, &str)] = &[
    (Usage::Mark, Error, "✕|✗|✘|✖|× |❌|⨯|not ok |E  |E: |e: |*** |Caused by|Bail out!"),
    (Usage::Label, Error, "error|err|fatal|fail|failed|failure|panic|critical|crit|severe|exception|traceback"),
    (Usage::Label, Error, "conflict|assertion|aborted|killed|unreachable"),
    (Usage::Label, Warning, "warning|warn"),
    (Usage::Suffix, Error, "Error|Exception|Failure"),
    (Usage::Suffix, Warning, "Warning"),
    (Usage::Word, Trouble, "errors|failures|failing|cannot|can't|couldn|could not|unable|denied|refused|rejected"),
    (Usage::Word, Trouble, "invalid|unexpected|expected|undefined|unresolved|missing|mismatch|incompatible|nan"),
    (Usage::Word, Trouble, "corrupt|corrupted|crashed|expired|forbidden|unauthorized|timed|exceeded|deadlock"),
    (Usage::Word, Trouble, "dubious|aborting"),
    (Usage::Word, Warning, "warnings|deprecated|vulnerabilities|vulnerability"),
    (Usage::Message, Error, "panicked at|core dumped|undefined reference|command not found"),
    (Usage::Message, Error, "Out of memory|out of memory"),
    // `×` is not among these crosses, since it also multiplies.
    (Usage::Message, Trouble, "✕|✗|✘|✖|❌|not found|Not found|No such|no such|leak of|definitely lost"),
    (Usage::Message, Error, FATAL_SIGNALS),
    (Usage::Message, Trouble, SYSTEM_ERRORS),
    (Usage::HttpStatus, Trouble, "500|501|502|503|504|505|506|507|508|509|510|511"),
    (Usage::HttpStatus, Trouble, "520|521|522|523|524|525|526|527|529"),
    (Usage::HttpStatus, Warning, "400|401|402|403|404|405|406|407|408|409|410|411|412|413|414|415|416|417|418|419"),
    (Usage::HttpStatus, Warning, "420|421|422|423|424|425|426|428|429"),
    (Usage::ExitStatus, Trouble, "exit|exits|exited|exiting"),
];

/// What `strsignal` calls a crash, on Linux and macOS.
const FATAL_SIGNALS: &str = "Segmentation fault|Illegal instruction|Bus error|Floating point exception|\
    Bad system call|Trace/breakpoint trap|Trace/BPT trap|Abort trap|Stack fault";

/// Texts of `strerror`, and of `strsignal` for signals from outside. Most that hold a word from the table are left out.
const SYSTEM_ERRORS: &str = "Permission denied|No such file or directory|No space left on device|\
    Operation not permitted|Read-only file system|File exists|File too large|File name too long|Text file busy|\
    Is a directory|Not a directory|Directory not empty|Too many open files|Too many links|Stale file handle|\
    Too many levels of symbolic links|Bad file descriptor|Bad address|Bad message|Illegal seek|Broken pipe|\
    Device or resource busy|Resource busy|Resource temporarily unavailable|Block device required|No locks available|\
    Inappropriate ioctl|Interrupted system call|Argument list too long|No child processes|Function not implemented|\
    Numerical argument out of domain|Numerical result out of range|Value too large|Message too long|\
    Operation not supported|Operation canceled|Protocol not supported|Protocol not available|Protocol wrong type|\
    Address family not supported|Protocol family not supported|Socket type not supported|Destination address required|\
    Network dropped connection|Transport endpoint is already connected|Too many references|Address already in use|\
    Socket operation on non-socket|No buffer space available|Connection reset|Software caused connection abort|\
    Network is down|Host is down|No route to host|Transport endpoint is not connected|Socket is not connected|\
    Name or service not known|Terminated|Hangup|Alarm clock";

/// What logs call an HTTP status.
pub const STATUS_NAMES: [&str; 4] = ["HTTP", "status", "status_code", "statusCode"];

/// What a tally counts, as in `3 failed, 242 passed`.
pub const COUNTED: &str = "passed|failed|passing|failing|errors|error|failures|failure|problems|warnings|warning|tests|\
    examples|offenses|issues";

#[derive(Debug)]
pub struct Term {
    pub text: &'static str,
    pub usage: Usage,
    /// The most that it makes of a line.
    pub severity: Severity,
}

/// The table, a term to an entry.
pub static TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    let terms = |&(usage, severity, list): &(_, _, &'static str)| {
        list.split('|').map(move |text| Term { text, usage, severity })
    };
    TABLE.iter().flat_map(terms).collect()
});
