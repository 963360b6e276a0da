//! One connection: the hello, and then MCP or a request of the `shellkeep` command.

use std::sync::Arc;
use std::time::Duration;

use semver::Version;
use serde::de::DeserializeOwned;
use shellkeep_link::hello::{DEBUG_NOTICE, Hello, Purpose, STATE_NOTICE, WIRE, Welcome, json_line};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio_util::sync::CancellationToken;

use crate::compat::Channel;
use crate::config::Limits;
use crate::control::{self, Request, Response};
use crate::daemon::Daemon;
use crate::mcp::{self, Opened, Outbox};
use crate::session::{Client, Notice};
use crate::sys::{AsyncReader, AsyncWriter, Connection};

const LINE_PATIENCE: Duration = Duration::from_secs(10);
/// The longest hello: more than any system allows a process's environment, even spelt out as code units.
const MAX_HELLO: u64 = 16 << 20;
const MAX_CONTROL_REQUEST: u64 = 64 << 20;
/// The longest line after a request: one read of a person's keys, spelt out as JSON.
const MAX_INPUT: u64 = 64 << 10;

type Reader = BufReader<AsyncReader>;

pub(super) async fn serve(daemon: Arc<Daemon>, connection: Connection) {
    let Connection { reader, mut writer, peer_pid } = connection;
    let mut reader = BufReader::new(reader);
    let Some(hello) = daemon.closing.run_until_cancelled(read_line::<Hello>(&mut reader, MAX_HELLO)).await else {
        return;
    };
    let hello = match hello {
        Ok(hello) => hello,
        Err(problem) => return say(&mut writer, &Welcome::Refuse { reason: format!("the hello {problem}") }).await,
    };
    let client = Client {
        id: crate::text::one_line(&hello.session, 64),
        directory: hello.cwd.0.clone().into(),
        variables: hello.environment.iter().cloned().collect(),
        umask: hello.umask,
        resources: hello.resources.clone(),
        pid: peer_pid,
        state: hello.state.clone(),
    };
    let version = shellkeep_link::version().to_owned();
    // A client inside a run cannot start the next daemon.
    if hello.may_replace
        && is_newer(&hello.version, &version)
        && peer_pid.is_some()
        && daemon.runs.around(client.pid).is_none()
    {
        tracing::info!("making way for version {}", crate::text::one_line(&hello.version, 40));
        daemon.closing.cancel();
        return say(&mut writer, &Welcome::Retire { version }).await;
    }
    if hello.wire > WIRE {
        let reason = format!("daemon {version} is too old for this client; upgrade it and run `shellkeep stop`");
        return say(&mut writer, &Welcome::Refuse { reason }).await;
    }
    match hello.purpose {
        Purpose::Mcp => serve_mcp(daemon, client, hello, reader, writer).await,
        Purpose::Control => serve_control(daemon, client, reader, writer).await,
    }
}

fn is_newer(theirs: &str, ours: &str) -> bool {
    matches!((Version::parse(theirs), Version::parse(ours)), (Ok(theirs), Ok(ours)) if theirs > ours)
}

async fn serve_mcp(daemon: Arc<Daemon>, client: Client, hello: Hello, reader: Reader, writer: AsyncWriter) {
    let (outbox, written) = Outbox::start(writer);
    let notices = outbox.clone();
    let notify = move |notice| {
        let (kind, text) = match notice {
            Notice::Debug(text) => (DEBUG_NOTICE, text),
            Notice::State(text) => (STATE_NOTICE, text),
        };
        notices.send([kind, text.as_bytes(), b"\n"].concat());
    };
    let opening = tokio::task::spawn_blocking(move || {
        let flags: Vec<_> = hello.flags.into_iter().map(|flag| flag.0).collect();
        let opened = mcp::open(daemon, client, &flags, Channel::Shim, notify)?;
        Ok((opened.session.settings()?.limits.request_bytes.count(), opened))
    });
    let welcome = |welcome: Welcome| outbox.send(json_line(&welcome).unwrap_or_default());
    match opening.await.unwrap_or_else(|_| Err("the daemon met an internal error, which is in its log".to_owned())) {
        Ok((max_line, Opened { session, toolset, warnings })) => {
            welcome(Welcome::Accept { version: shellkeep_link::version().to_owned(), max_line });
            warnings.iter().for_each(|text| outbox.send([DEBUG_NOTICE, text.as_bytes(), b"\n"].concat()));
            mcp::serve(session, toolset, reader, outbox.clone(), max_line).await;
        }
        Err(reason) => welcome(Welcome::Refuse { reason }),
    }
    outbox.close();
    let _ = written.await;
}

async fn serve_control(daemon: Arc<Daemon>, client: Client, mut reader: Reader, mut writer: AsyncWriter) {
    let max_line = Limits::default().request_bytes.count();
    say(&mut writer, &Welcome::Accept { version: shellkeep_link::version().to_owned(), max_line }).await;
    let request = match read_line::<Request>(&mut reader, MAX_CONTROL_REQUEST).await {
        Ok(request) => request,
        Err(problem) => return say(&mut writer, &Response::Failed(format!("the request {problem}"))).await,
    };
    let (gone, is_stop) = (CancellationToken::new(), matches!(request, Request::Stop { .. }));
    let (sender, inputs) = tokio::sync::mpsc::channel(1);
    let watching = async {
        let mut line = Vec::new();
        while (&mut reader).take(MAX_INPUT).read_until(b'\n', &mut line).await.is_ok() && line.ends_with(b"\n") {
            if let Ok(input) = serde_json::from_slice(&std::mem::take(&mut line)) {
                let _ = sender.send(input).await;
            }
        }
        drop(sender);
        gone.cancel();
        std::future::pending().await
    };
    tokio::select! {
        () = control::answer(Arc::clone(&daemon), client, request, inputs, &mut writer, gone.clone()) => {}
        () = watching => {}
    }
    if is_stop && daemon.closing.is_cancelled() {
        // The caller takes the end of this connection for the end of the process.
        std::mem::forget((reader, writer));
    }
}

async fn read_line<T: DeserializeOwned>(reader: &mut Reader, limit: u64) -> Result<T, String> {
    let (mut line, mut limited) = (Vec::new(), reader.take(limit));
    match tokio::time::timeout(LINE_PATIENCE, limited.read_until(b'\n', &mut line)).await {
        Ok(Ok(_)) if line.ends_with(b"\n") => serde_json::from_slice(&line)
            .map_err(|error| format!("is not understood: {}", crate::text::one_line(&error.to_string(), 200))),
        _ => Err(format!("did not end within {limit} bytes and {} seconds", LINE_PATIENCE.as_secs())),
    }
}

async fn say(writer: &mut AsyncWriter, message: &impl serde::Serialize) {
    if writer.write_all(&json_line(message).unwrap_or_default()).await.is_ok() {
        let _ = writer.flush().await;
    }
}
