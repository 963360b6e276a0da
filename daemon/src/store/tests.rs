use chrono::{TimeDelta, Utc};

use super::*;
use crate::model::{Chunk, Place, Record, RunId, Source, Status};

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
    let searchable = format!("{}\n{}", record.command, String::from_utf8_lossy(&output[..output.len().min(2000)]));
    writer.batch(|writer| writer.add_run(&record, &searchable, &chunk)).unwrap();
    record
}

fn noise(length: usize) -> Vec<u8> {
    std::iter::repeat_with(|| uuid::Uuid::new_v4().into_bytes()).flatten().take(length).collect()
}

#[test]
fn search_text_is_literal_and_folders_end_at_a_separator() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut writer) = open(&folder.path().join("db")).unwrap();
    let first = add(&mut writer, 1, "/p/app", b"said \"NEAR(a b)\" OR x*\n");
    let second = add(&mut writer, 2, "/p/app/sub", b"100% d\xc3\xb6ne\n");
    let third = add(&mut writer, 3, "/p/apple", b"");

    let search = |text: &str| store.list(&Query { search: Some(text.into()), limit: 9, ..Query::default() }).unwrap();
    assert_eq!(search("\"near(a b)\" or x*"), std::slice::from_ref(&first));
    assert_eq!(search("0% DÖNE"), std::slice::from_ref(&second));
    assert_eq!(search("t3"), [third]);
    assert_eq!(search("said OR make"), []);
    let inside = |roots| store.list(&Query { within: vec![roots], limit: 9, ..Query::default() }).unwrap();
    assert_eq!(inside(vec![first.directory.clone()]), [second, first]);
    assert_eq!(inside(Vec::new()), []);
}

#[test]
fn a_search_finds_the_same_runs_however_many_matches_lie_outside_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut writer) = open(&folder.path().join("db")).unwrap();
    let runs: Vec<_> = (0..super::query::LOOKED_UP_SINGLY as i64 + 40)
        .map(|number| {
            let output: &[u8] = if number == 21 { b"failed\n" } else { b"passed\n" };
            (add(&mut writer, number, if number % 7 == 0 { "/p/few" } else { "/p/many" }, output), number != 21)
        })
        .collect();
    for root in ["/p", "/p/few", "/p/many", "/p/none"] {
        for (limit, since) in [(0, None), (5, None), (145, None), (9999, None), (9999, Some(runs[14].0.id))] {
            let (search, within) =
                (Some("passed".to_owned()), vec![vec![root.replace('/', std::path::MAIN_SEPARATOR_STR).into()]]);
            let query = Query { search, within, since, limit, ..Query::default() };
            let expected = runs.iter().rev().filter(|(run, matches)| *matches && query.admits(run)).take(limit);
            assert!(store.list(&query).unwrap().iter().eq(expected.map(|(run, _)| run)), "{query:?}");
        }
    }
}

#[test]
fn retention_removes_the_oldest_and_shrinks_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (store, mut writer) = open(&folder.path().join("db")).unwrap();
    let runs: Vec<_> = (0..100).map(|number| add(&mut writer, number, "/p", &noise(50_000))).collect();
    let retention = Retention { ended_before: runs[10].started_at, max_bytes: 2 << 20 };

    assert_eq!(writer.batch(|writer| writer.remove_old(retention)).unwrap(), 10);
    assert!(writer.batch(|writer| writer.remove_excess(retention)).unwrap() > 0);
    while writer.compact().unwrap() || writer.release_space(retention).unwrap() {}
    assert!(writer.shrink_log().unwrap());

    assert!((1 << 20..=2 << 20).contains(&store.size()), "{}", store.size());
    let left = store.list(&Query { limit: 100, ..Query::default() }).unwrap();
    assert!(left.iter().eq(runs.iter().rev().take(left.len())));
    assert!(store.was_removed(runs[0].id).unwrap() && !store.was_removed(RunId(7)).unwrap());
    let mut bytes = Vec::new();
    StoredOutput { store: store.into(), run: runs[99].id }.read(Place::START, &mut bytes).unwrap();
    assert_eq!(bytes.len(), 50_000);
}
