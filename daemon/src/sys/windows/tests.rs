use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use shellkeep_link::sys::{connect, endpoint};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::security::Descriptor;
use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

fn fresh_name() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let name = endpoint(folder.path(), "test");
    (folder, name)
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

#[test]
fn every_spelling_of_a_folder_names_one_pipe() {
    let (folder, name) = fresh_name();
    let plain = folder.path().display().to_string();
    for spelling in [plain.to_uppercase(), plain.replace('\\', "/"), format!(r"{plain}\"), format!(r"{plain}\x\..")] {
        assert_eq!(endpoint(Path::new(&spelling), "test"), name, "{spelling}");
    }
    assert_ne!(fresh_name().1, name);
}

#[test]
fn a_waiting_read_does_not_hold_up_a_write() {
    let (_folder, name) = fresh_name();
    let sent = vec![b'x'; 1 << 20];
    block_on(async {
        let mut listener = Listener::open(&name).unwrap();
        let client = connect(&name, PATIENCE).unwrap();
        let (mut reader, mut writer, bytes) = (client.reader().unwrap(), client.writer().unwrap(), sent.clone());
        let reading = tokio::task::spawn_blocking(move || io::read_to_string(&mut reader).unwrap());
        let mut served = listener.accept().await.unwrap();
        assert_eq!(served.peer_pid, Some(std::process::id()));
        std::thread::spawn(move || writer.write_all(&bytes).unwrap());
        let mut received = vec![0; sent.len()];
        served.reader.read_exact(&mut received).await.unwrap();
        assert!(received == sent);
        served.writer.write_all(b"last words").await.unwrap();
        drop(served);
        assert_eq!(reading.await.unwrap(), "last words");
    });
}

#[test]
fn a_silent_listener_is_given_up_on() {
    let (_folder, name) = fresh_name();
    assert_eq!(connect(&name, PATIENCE).err().unwrap().kind(), io::ErrorKind::NotFound);
    let _listener = KeeperListener::bind(&name).unwrap();
    let mut reader = connect(&name, Duration::from_millis(50)).unwrap().reader().unwrap();
    assert_eq!(reader.read(&mut [0]).unwrap_err().kind(), io::ErrorKind::TimedOut);
}

#[test]
#[ignore = "needs administrator rights, or Wine, to give a pipe away"]
fn a_pipe_of_another_owner_is_neither_used_nor_served() {
    let (_folder, name) = fresh_name();
    let _taken = pipes::instance_with(&name, &Descriptor::parse("O:BAD:(A;;FA;;;WD)").unwrap()).unwrap();
    for error in [connect(&name, PATIENCE).err(), KeeperListener::bind(&name).err()] {
        assert_eq!(error.unwrap().to_string(), "the pipe belongs to another account (S-1-5-32-544)");
    }
}

#[test]
fn a_keeper_serves_one_daemon_after_another() {
    let (_folder, name) = fresh_name();
    let listener = KeeperListener::bind(&name).unwrap();
    std::thread::spawn(move || {
        for greeting in ["first", "second"] {
            listener.accept().unwrap().1.write_all(greeting.as_bytes()).unwrap();
        }
    });
    for expected in ["first", "second"] {
        let mut greeting = String::new();
        block_on(async { connect_to_keeper(&name).await.unwrap().0.read_to_string(&mut greeting).await.unwrap() });
        assert_eq!(greeting, expected);
    }
}

#[test]
fn a_child_descends_from_this_process_and_is_no_run_to_kill() {
    let mut child = Command::new("cmd.exe").arg("/d").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    assert_eq!(ancestors(child.id()).first(), Some(&std::process::id()));
    kill_group(child.id());
    child.stdin.take().unwrap().write_all(b"exit 7\r\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn the_registry_path_is_expanded() {
    let path = system_variables().unwrap()["PATH"].to_lowercase();
    let system = format!(r"{}\system32", std::env::var("SystemRoot").unwrap().to_lowercase());
    assert!(path.split(';').any(|folder| folder == system), "{path}");
    let variables = [("Tools".into(), r"C:\t".into())];
    assert_eq!(registry::expanded(r"%TOOLS%\%unset%\100%", &variables), r"C:\t\%unset%\100%");
}

#[test]
fn a_private_folder_stays_usable_and_a_report_is_removed() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join(r"state\é");
    (0..2).for_each(|_| make_private_folder(&folder).unwrap());
    let channel = ReportChannel::open(&folder).unwrap();
    std::fs::write(channel.path(), "0 4").unwrap();
    assert_eq!(channel.finish(|_| true), b"0 4");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}
