//! Starts a process inside a job. The standard library can neither do that nor attach a pseudo console.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString, c_void};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use shellkeep_link::sys::raw::{check, own, wide};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    BELOW_NORMAL_PRIORITY_CLASS, CREATE_SUSPENDED, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, IDLE_PRIORITY_CLASS,
    InitializeProcThreadAttributeList, NORMAL_PRIORITY_CLASS, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
    PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, PROCESS_INFORMATION, ResumeThread, STARTF_USESTDHANDLES, STARTUPINFOEXW,
    TerminateProcess, UpdateProcThreadAttribute,
};

use super::console::PseudoConsole;
use super::job::Job;
use crate::sys::Launch;

/// In UTF-16 units, with the closing NUL.
const MAX_COMMAND_LINE: usize = 32_767;
const QUOTE: u16 = b'"' as u16;
const BACKSLASH: u16 = b'\\' as u16;

pub(super) enum Attachment {
    /// stdin, stdout and stderr: the only handles that the process inherits.
    Pipes([OwnedHandle; 3]),
    Console(PseudoConsole),
}

/// Returns the process and its id.
pub(super) fn spawn(launch: &Launch, attachment: &Attachment, job: &Job) -> io::Result<(OwnedHandle, u32)> {
    let (program, directory) = (wide(&launch.program)?, wide(dunce::simplified(&launch.directory))?);
    let (mut line, environment) = (command_line(launch)?, environment_block(&launch.environment)?);
    let mut startup = STARTUPINFOEXW::default();
    startup.StartupInfo.cb = size_of_val(&startup) as u32;
    // Also with a console: without the flag the process would get the keeper's own pipes.
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    let handles;
    let mut attribute = match attachment {
        Attachment::Pipes(pipes) => {
            handles = pipes.each_ref().map(AsRawHandle::as_raw_handle);
            [startup.StartupInfo.hStdInput, startup.StartupInfo.hStdOutput, startup.StartupInfo.hStdError] = handles;
            // SAFETY: the handles are open, and their list outlives the attribute.
            unsafe {
                for handle in handles {
                    check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
                }
                Attribute::new(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.as_ptr().cast(), size_of_val(&handles))?
            }
        }
        // SAFETY: this attribute's value is the console itself, which outlives it.
        Attachment::Console(PseudoConsole(console)) => unsafe {
            Attribute::new(PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *console as *const c_void, size_of_val(console))?
        },
    };
    startup.lpAttributeList = attribute.list();
    let mut started = PROCESS_INFORMATION::default();
    // SAFETY: every text is terminated and outlives the call, and the two new handles are ours.
    unsafe {
        check(CreateProcessW(
            program.as_ptr(),
            line.as_mut_ptr(),
            null(),
            null(),
            matches!(attachment, Attachment::Pipes(_)).into(),
            // Suspended, so that it starts nothing before it is in the job.
            CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT | priority_class(launch),
            environment.as_ptr().cast(),
            directory.as_ptr(),
            (&raw const startup).cast(),
            &mut started,
        ))?;
        let (process, thread) = (own(started.hProcess)?, own(started.hThread)?);
        let resume = |()| check((ResumeThread(thread.as_raw_handle()) != u32::MAX).into());
        if let Err(error) = job.add(&process).and_then(resume) {
            TerminateProcess(process.as_raw_handle(), 1);
            return Err(error);
        }
        Ok((process, started.dwProcessId))
    }
}

/// A list of start-up attributes with one entry.
struct Attribute(Vec<usize>);

impl Attribute {
    /// # Safety
    /// `value` and `size` must be what `kind` asks for, and stay valid for as long as the result.
    unsafe fn new(kind: u32, value: *const c_void, size: usize) -> io::Result<Self> {
        let mut bytes = 0;
        // SAFETY: the first call only measures, and the list then gets that much aligned memory.
        unsafe {
            InitializeProcThreadAttributeList(null_mut(), 1, 0, &mut bytes);
            let mut memory = vec![0_usize; bytes.div_ceil(size_of::<usize>())];
            check(InitializeProcThreadAttributeList(memory.as_mut_ptr().cast(), 1, 0, &mut bytes))?;
            let mut attribute = Self(memory);
            check(UpdateProcThreadAttribute(attribute.list(), 0, kind as usize, value, size, null_mut(), null()))?;
            Ok(attribute)
        }
    }

    fn list(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }
}

impl Drop for Attribute {
    fn drop(&mut self) {
        // SAFETY: the list was initialised.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}

/// As a child of the client would have it: Windows hands down a class only if it is below normal.
fn priority_class(launch: &Launch) -> u32 {
    match launch.resources.priority.map(i32::cast_unsigned) {
        Some(class @ (IDLE_PRIORITY_CLASS | BELOW_NORMAL_PRIORITY_CLASS)) => class,
        Some(_) => NORMAL_PRIORITY_CLASS,
        None => 0,
    }
}

fn command_line(launch: &Launch) -> io::Result<Vec<u16>> {
    let refuse = |reason: String| Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
    // Windows would pass the line to cmd.exe, which reads `&` and `%` in the arguments as its own.
    if launch.program.extension().is_some_and(|end| end.eq_ignore_ascii_case("bat") || end.eq_ignore_ascii_case("cmd"))
    {
        return refuse(format!("{} is a batch file: run it through cmd", launch.program.display()));
    }
    // cmd.exe would take a forward slash in its own path for a switch.
    let program: std::path::PathBuf = launch.program.components().collect();
    let mut line = OsString::from_iter([OsStr::new("\""), program.as_os_str(), OsStr::new("\"")]);
    for argument in launch.arguments.iter().map(quoted).chain(launch.verbatim_argument.iter().map(OsString::from)) {
        line.extend([OsStr::new(" "), &argument]);
    }
    match wide(line)? {
        line if line.len() <= MAX_COMMAND_LINE => Ok(line),
        line => refuse(format!(
            "the command line has {} characters and Windows takes {MAX_COMMAND_LINE}: put the command in a script",
            line.len()
        )),
    }
}

/// As the C runtime reads it back: backslashes are special only before a quote.
fn quoted(argument: &OsString) -> OsString {
    if !argument.is_empty() && !argument.as_encoded_bytes().iter().any(|byte| b" \t\r\n\"".contains(byte)) {
        return argument.clone();
    }
    let (mut units, mut backslashes) = (vec![QUOTE], 0);
    for unit in argument.encode_wide() {
        if unit == QUOTE {
            units.extend(std::iter::repeat_n(BACKSLASH, backslashes + 1));
        }
        backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
        units.push(unit);
    }
    units.extend(std::iter::repeat_n(BACKSLASH, backslashes).chain([QUOTE]));
    std::os::windows::ffi::OsStringExt::from_wide(&units)
}

/// Sorted, as Windows requires. Of names that differ only in case, the last wins.
fn environment_block(variables: &[(OsString, OsString)]) -> io::Result<Vec<u16>> {
    let by_name: BTreeMap<_, _> = variables.iter().map(|pair| (pair.0.to_ascii_uppercase(), pair)).collect();
    let mut block = Vec::new();
    for (name, value) in by_name.into_values() {
        block.extend(wide(OsString::from_iter([name, OsStr::new("="), value]))?);
    }
    block.extend([0, 0]);
    Ok(block)
}
