//! Seeded fuzzing of what the shim and the daemon parse by hand: the hello, line framing and the id scanner.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use shellkeep_link::envelope::{self, Envelope};
use shellkeep_link::frame::{Frame, Framer};
use shellkeep_link::hello::{Hello, OsText, Purpose, Welcome, json_line};

use crate::harness::Scratch;

fn seeded(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })
}

/// JSON that is full of what the scanner looks for.
fn decoys() -> impl Strategy<Value = Value> {
    let text = || prop_oneof![Just("id".to_owned()), Just("method".to_owned()), r#"["\\{}\[\],:a-zé\n]{0,8}"#];
    let leaf = prop_oneof![text().prop_map(Value::from), any::<i32>().prop_map(Value::from), Just(Value::Null)];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            vec((text(), inner), 0..4).prop_map(Value::from_iter)
        ]
    })
}

fn messages() -> impl Strategy<Value = Value> {
    let id = prop_oneof![any::<i64>().prop_map(Value::from), ".{0,12}".prop_map(Value::from)];
    let fields = (id, ".{0,12}", decoys())
        .prop_map(|(id, method, params)| vec![("id", id), ("method", method.into()), ("params", params)]);
    (fields.prop_shuffle(), 1..=3usize).prop_map(|(fields, count)| fields.into_iter().take(count).collect())
}

#[test]
fn the_scanner_agrees_with_a_json_parser() {
    let expected = |message: &Value| Envelope {
        id: message.get("id").cloned(),
        method: message["method"].as_str().map(str::to_owned),
        request_id: None,
    };
    let check = |batch: Vec<Value>| {
        prop_assert_eq!(envelope::scan(format!("{:#}", batch[0]).as_bytes()), [expected(&batch[0])]);
        prop_assert_eq!(
            envelope::scan(json!(batch).to_string().as_bytes()),
            batch.iter().map(expected).collect::<Vec<_>>()
        );
        Ok(())
    };
    seeded(1000).run(&vec(messages(), 1..4), check).unwrap();
}

#[test]
fn framing_does_not_depend_on_how_bytes_arrive() {
    let frames = |bytes: &[u8], step: usize| {
        let (mut framer, mut frames) = (Framer::new(40), Vec::new());
        for mut piece in bytes.chunks(step) {
            while !piece.is_empty() {
                let (taken, frame) = framer.push(piece);
                frames.extend(frame);
                piece = &piece[taken..];
            }
        }
        let content = |frame| match frame {
            Frame::Line(line) => Ok(line),
            Frame::Refused(errors) => Err(errors),
        };
        frames.into_iter().chain(framer.finish()).map(content).collect::<Vec<_>>()
    };
    let line = prop_oneof![messages().prop_map(|message| message.to_string().into_bytes()), vec(any::<u8>(), 0..80)];
    let check = |(lines, step): (Vec<Vec<u8>>, usize)| {
        let (bytes, is_json) = (lines.join(&b'\n'), |line: &[u8]| serde_json::from_slice::<Value>(line).is_ok());
        let whole = frames(&bytes, usize::MAX);
        prop_assert_eq!(&frames(&bytes, step), &whole);
        for frame in whole {
            prop_assert!(frame.map_or_else(
                |errors| errors.split_inclusive(|&byte| byte == b'\n').all(is_json),
                |line| line.len() <= 41
            ));
        }
        Ok(())
    };
    seeded(1000).run(&(vec(line, 0..6), 1..20usize), check).unwrap();
}

#[test]
fn any_hello_is_accepted_or_refused() {
    let scratch = Scratch::new();
    let mut client = scratch.connect(&[]);
    let greet = |line: &[u8]| {
        let mut socket = UnixStream::connect(scratch.state.join("daemon.sock")).unwrap();
        socket.write_all(line).unwrap();
        serde_json::from_str::<Welcome>(&BufReader::new(socket).lines().next().unwrap().unwrap()).unwrap()
    };
    let bytes = || vec(any::<u8>(), 0..12).prop_map(|bytes| OsText(OsString::from_vec(bytes)));
    let flag =
        prop_oneof![bytes(), "--(allow|deny|timeout|json|allowed-dir)(=.{0,6})?".prop_map(|flag| OsText(flag.into()))];
    let damage = proptest::option::of((any::<Index>(), any::<u8>().prop_filter("one line", |&byte| byte != b'\n')));
    let inputs = (bytes(), vec((bytes(), bytes()), 0..4), vec(flag, 0..3), proptest::option::of(".{0,20}"), damage);
    let check = |(cwd, mut environment, flags, state, damage): (_, Vec<_>, _, _, Option<(Index, u8)>)| {
        environment.extend(
            [("HOME", scratch.home.as_os_str()), ("SHELL", "/bin/sh".as_ref())]
                .map(|(name, value)| (OsText(name.into()), OsText(value.into()))),
        );
        let hello = Hello {
            cwd,
            environment,
            flags,
            state,
            may_replace: false,
            ..Hello::of_process(Purpose::Mcp, Vec::new())?
        };
        let mut line = json_line(&hello)?;
        prop_assert_eq!(&serde_json::from_slice::<Hello>(&line)?.environment, &hello.environment);
        // The scratch home stays intact, so that no real one is consulted.
        let before_home = memchr::memmem::find(&line, b"[\"HOME\"").unwrap();
        damage.into_iter().for_each(|(index, byte)| line[index.index(before_home)] = byte);
        let is_crash = matches!(greet(&line), Welcome::Refuse { reason } if reason.contains("internal error"));
        prop_assert!(!is_crash);
        Ok(())
    };
    seeded(300).run(&inputs, check).unwrap();
    client.run("true").ok();
}
