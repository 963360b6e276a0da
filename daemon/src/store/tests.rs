use chrono::{TimeDelta, Utc};

use super::*;
use crate::model::{Chunk, Place, Record, RunId, Source, Status};

fn open() -> (tempfile::TempDir, Arc<Store>, Writer) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(&folder.path().join("db"));
    let writer = store.open().unwrap();
    (folder, store, writer)
}

fn add(writer: &mut Writer, number: i64, directory: &str, output: &[u8]) -> Record {
    let started_at = time((Utc::now() - TimeDelta::days(100 - number)).timestamp_millis());
    let chunk = Chunk::whole(output);
    let record = Record {
        id: RunId::first_at(started_at),
        command: format!("make target{number}"),
        directory: directory.replace('/', std::path::MAIN_SEPARATOR_STR).into(),
        shell: "bash".into(),
        session: "s".into(),
        status: Status::Completed,
        exit_code: Some(0),
        started_at,
        ended_at: Some(started_at),
        extent: chunk.extent(),
        ..Record::default()
    };
    writer.batch(|writer| writer.add_run(&record, &chunk)).unwrap();
    record
}

fn noise(length: usize) -> Vec<u8> {
    std::iter::repeat_with(|| uuid::Uuid::new_v4().into_bytes()).flatten().take(length).collect()
}

fn records(listing: Result<Listing>) -> Vec<Record> {
    listing.unwrap().found.into_iter().map(|found| found.record).collect()
}

fn search(store: &Store, text: &str) -> Result<Listing> {
    store.search(&Query { limit: 9, ..Query::default() }, &Needle::new(text), &|| false)
}

#[test]
fn search_text_is_literal_and_folders_end_at_a_separator() {
    let (_folder, store, mut writer) = open();
    let first = add(&mut writer, 1, "/p/app", "said \"NEAR(a b)\" OR x*\n编译错误\n".as_bytes());
    let second = add(&mut writer, 2, "/p/app/sub", "100% döne\r\nΟΔΟΣ İ\n".as_bytes());
    let third = add(&mut writer, 3, "/p/apple", b"");

    for (texts, run) in [
        (&["\"near(a b)\" or x*", "错误", "错", "*", "x*\n编"][..], &first),
        (&["0% DÖNE", "οδος", "οδοσ i", "ne\r\nο"], &second),
        (&["t3", "MAKE TARGET3"], &third),
    ] {
        texts.iter().for_each(|text| assert_eq!(records(search(&store, text)), std::slice::from_ref(run), "{text}"));
    }
    assert_eq!(records(search(&store, "said OR make")), []);
    let inside = |roots| records(store.list(&Query { within: vec![roots], limit: 9, ..Query::default() }));
    assert_eq!(inside(vec![first.directory.clone()]), [second, first]);
    assert_eq!(inside(Vec::new()), []);
}

#[test]
fn text_is_found_on_its_line_wherever_a_chunk_ends_with_signatures_or_without() {
    let (_folder, store, mut writer) = open();
    let (filler, mut expected) = ("\x1b[1mİ am\x1b[0m filler\n", Vec::new());
    // Each word starts so many bytes before the end of the second chunk, on a short line or on one of 100 KB.
    for (number, back) in (1..).zip([0, 1, 2, 5, 9, 12, 13, 300]) {
        let (word, at) = (format!("Ökapi\x1b[0m{number}é"), 2 * Chunk::MAX_BYTES - back);
        let lines = (at - if number % 2 == 0 { 100_000 } else { 0 }) / filler.len();
        let start = filler.repeat(lines) + &" ".repeat(at - lines * filler.len());
        let run = add(&mut writer, number, "/p", format!("{start}{word} after\n{}", filler.repeat(20_000)).as_bytes());
        expected.push((run, format!("ökapi{number}É"), lines as u64 + 1));
    }
    for _ in ["not made yet", "made"] {
        for (run, word, line) in &expected {
            let [Found { record, line: Some(found) }] = &search(&store, word).unwrap().found[..] else {
                panic!("{word}")
            };
            assert!(record == run && found.line == *line && found.text.contains("Ökapi"), "{found:?}");
        }
        while writer.batch(Writer::index).unwrap() {}
    }
    let sizes = "SELECT count(*) - count(bits), sum(length(bits)) FROM signatures";
    let (missing, bytes) = writer.connection.query_row(sizes, [], |row| Ok((count(row, 0)?, count(row, 1)?))).unwrap();
    assert!(missing == 0 && bytes < 10_000, "{missing} missing, {bytes} bytes");
}

#[test]
fn a_search_finds_the_same_runs_in_any_folder_and_however_often_time_runs_out() {
    let (_folder, store, mut writer) = open();
    let runs: Vec<_> = (0..super::query::LOOKED_UP_SINGLY as i64 + 400)
        .map(|number| {
            let output: &[u8] = if number == 21 { b"failed\n" } else { b"passed\n" };
            (add(&mut writer, number, if number % 7 == 0 { "/p/few" } else { "/p/many" }, output), number != 21)
        })
        .collect();
    let (needle, mut resumptions) = (Needle::new("passed"), 0);
    for root in ["/p", "/p/few", "/p/many", "/p/none"] {
        for (limit, since) in [(0, None), (5, None), (145, None), (9999, None), (9999, Some(runs[14].0.id))] {
            let within = vec![vec![root.replace('/', std::path::MAIN_SEPARATOR_STR).into()]];
            let mut query = Query { within, since, limit, ..Query::default() };
            let expected = runs.iter().rev().filter(|(run, matches)| *matches && query.admits(run)).take(limit);
            let expected: Vec<_> = expected.map(|(run, _)| run.clone()).collect();
            assert!(records(store.search(&query, &needle, &|| false)) == expected, "{query:?}");
            let mut found = Vec::new();
            loop {
                let listing = store.search(&query, &needle, &|| true).unwrap();
                query.before = listing.unsearched_before;
                found.extend(records(Ok(listing)));
                let Some(_) = query.before else { break };
                (query.limit, resumptions) = (limit - found.len(), resumptions + 1);
            }
            assert!(found == expected, "{query:?}");
        }
    }
    assert!(resumptions > 0);
}

#[test]
fn retention_removes_the_oldest_and_shrinks_the_file() {
    let (_folder, store, mut writer) = open();
    let runs: Vec<_> = (0..100).map(|number| add(&mut writer, number, "/p", &noise(50_000))).collect();
    let retention = Retention { ended_before: runs[10].started_at, max_bytes: 2 << 20 };

    assert_eq!(writer.batch(|writer| writer.remove_old(retention)).unwrap(), 10);
    while writer.batch(|writer| writer.remove_excess(retention)).unwrap() > 0 {}
    while writer.batch(Writer::shrink).unwrap() {}
    assert!(writer.shrink_log().unwrap());

    assert!((1_900_000..=2 << 20).contains(&store.size()), "{}", store.size());
    let left = records(store.list(&Query { limit: 100, ..Query::default() }));
    assert!(left.len() > 25 && left.iter().eq(runs.iter().rev().take(left.len())));
    assert!(store.was_removed(runs[0].id).unwrap() && !store.was_removed(RunId(7)).unwrap());
    let mut bytes = Vec::new();
    StoredOutput { store, run: runs[99].id }.read(Place::START, &mut bytes).unwrap();
    assert_eq!(bytes.len(), 50_000);
}

#[test]
fn a_run_that_goes_during_a_read_is_an_error_and_not_the_end() {
    let (_folder, store, mut writer) = open();
    let run = add(&mut writer, 1, "/p", &b"line\n".repeat(100_000)).id;
    let (output, mut place, mut buffer) = (StoredOutput { store: Arc::clone(&store), run }, Place::START, Vec::new());
    assert!(output.next_chunk(&mut place, &mut buffer).unwrap().is_some());
    writer.batch(|writer| writer.erase(&[run])).unwrap();
    assert!(output.next_chunk(&mut place, &mut buffer).is_err_and(|error| error.to_string().contains("expired")));
    assert_eq!(store.troubles.all(), [format!("run {run}: it expired or was deleted while it was being read")]);
}

#[test]
fn a_damaged_chunk_is_told_and_hides_no_other_run() {
    let (_folder, store, mut writer) = open();
    let [sound, damaged] = [1, 2].map(|number| add(&mut writer, number, "/p", b"okapi\n"));
    writer.connection.execute("UPDATE chunks SET data = x'00' WHERE run = ?", [damaged.id.0]).unwrap();
    writer.connection.execute("UPDATE signatures SET bits = NULL", []).unwrap();
    while writer.batch(Writer::index).unwrap() {}
    assert_eq!(records(search(&store, "okapi")), [sound]);
    assert!(store.troubles.all()[0].starts_with(&format!("run {}: its stored output is damaged", damaged.id)));
}
