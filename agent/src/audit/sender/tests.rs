use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc::{Receiver, channel},
};

use jiff::SignedDuration;
use proptest::prelude::*;
use records::otlp_records;

use super::*;
use crate::audit::{
    collector::{headers, retry_after},
    record,
    tests::{asked, dirs, policy, seeded, stored},
};

const OK: &str = "200 OK\r\n\r\n{}";

/// A collector's `endpoint` line, and each request's head and records.
fn collector(
    mut answer: impl FnMut(&[Record]) -> &'static str + Send + 'static,
) -> (String, Receiver<(String, Vec<Record>)>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("endpoint = 'http://{}/v1/logs'\n", listener.local_addr().unwrap());
    let (seen, requests) = channel();
    thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            let records: Vec<_> = otlp_records(&body).unwrap().map(Result::unwrap).collect();
            let answer = answer(&records).replacen("\r\n", "\r\nconnection: close\r\n", 1);
            let _ = seen.send((head, records));
            write!(stream.get_mut(), "HTTP/1.1 {answer}").unwrap();
        }
    });
    (endpoint, requests)
}

fn add(dirs: &Dirs, state: &State, commands: &[&str]) {
    let entries = commands.iter().map(|command| asked(command)).collect();
    record(dirs, state, Timestamp::now(), entries).unwrap();
}

fn received(requests: &Receiver<(String, Vec<Record>)>) -> Vec<Record> {
    requests.try_iter().flat_map(|(_, records)| records).collect()
}

#[test]
fn records_go_out_once_in_batches_with_the_headers() {
    let ((_home, dirs), (endpoint, requests)) = (dirs(), collector(|_| OK));
    fs::write(dirs.machine.join("h"), "\u{feff}# token\r\n Authorization : Bearer b \r\n").unwrap();
    let state = policy(&(endpoint + "headers = { X-Team = 'a' }\nheaders_file = 'h'"));
    add(&dirs, &state, &["reboot"; 501]);
    assert_eq!([(); 2].map(|()| flush(&dirs, &state).unwrap().pending), [0, 0]);

    let (heads, batches): (Vec<_>, Vec<_>) = requests.try_iter().unzip();
    assert_eq!((batches.len(), batches.concat()), (2, stored(&dirs)));
    assert!(heads[0].contains("x-team: a\r\n") && heads[0].contains("authorization: Bearer b\r\n"));
}

#[test]
fn trouble_at_the_collector_loses_nothing() {
    for (answer, error) in [
        ("401 Unauthorized\r\n\r\n", "401 Unauthorized; check the policy's headers"),
        ("404 Not Found\r\n\r\n", "ends in /v1/logs"),
        ("500 Internal Server Error\r\n\r\n", "500"),
        ("307 Temporary Redirect\r\nlocation: /other\r\n\r\n", "redirects are not followed"),
        ("200 OK\r\ncontent-type: text/html\r\n\r\nSign in", "a web page"),
        ("400 Bad Request\r\n\r\n", "answers every record with 400"),
        ("nonsense", "cannot reach the collector"),
    ] {
        let ((_home, dirs), (endpoint, requests)) = (dirs(), collector(move |_| answer));
        let state = policy(&endpoint);
        add(&dirs, &state, &["a", "b"]);
        let status = flush(&dirs, &state).unwrap();
        assert!(status.pending == 2 && status.to_string().contains(error), "{status}");
        assert!(requests.try_iter().all(|(head, _)| head.starts_with("POST /v1/logs ")));

        let (endpoint, requests) = collector(|_| OK);
        let status = flush(&dirs, &policy(&endpoint)).unwrap();
        assert_eq!((status.pending, status.last_error, status.retry_at), (0, None, None));
        assert_eq!(received(&requests), stored(&dirs));
    }
}

#[test]
fn a_rejected_record_blocks_no_other() {
    let is_bad = |record: &Record| record.command.as_deref() == Some("ssh web1 'bad'");
    let (endpoint, requests) =
        collector(move |all| if all.iter().any(is_bad) { "400 Bad Request\r\n\r\n" } else { OK });
    let ((_home, dirs), state) = (dirs(), policy(&endpoint));
    add(&dirs, &state, &["a", "b", "bad", "c", "d"]);
    assert_eq!(flush(&dirs, &state).unwrap().pending, 0);

    let taken = requests.try_iter().map(|(_, all)| all).filter(|all| !all.iter().any(is_bad));
    let [a, b, bad, c, d, notice] = stored(&dirs).try_into().unwrap();
    assert_eq!(notice.attributes["record"], bad.id);
    assert_eq!(taken.flatten().collect::<Vec<_>>(), [a, b, notice, c, d]);
}

#[test]
fn a_partial_success_is_noted_and_not_retried() {
    let answer = "200 OK\r\n\r\n{\"partialSuccess\":{\"rejectedLogRecords\":\"1\"}}";
    let ((_home, dirs), (endpoint, requests)) = (dirs(), collector(move |_| answer));
    add(&dirs, &policy(&endpoint), &["a", "b"]);
    flush(&dirs, &policy(&endpoint)).unwrap();
    let dropped: Vec<_> = received(&requests).iter().map(Record::dropped).collect();
    assert_eq!(dropped, [None, None, Some(1)]);
}

#[test]
fn only_what_was_made_for_this_collector_goes_to_it() {
    let ((_home, dirs), (endpoint, requests)) = (dirs(), collector(|_| OK));
    let State::Valid(mut foreign) = policy(&endpoint) else { unreachable!() };
    foreign.organization = "other".into();
    add(&dirs, &State::Unmanaged, &["private"]);
    add(&dirs, &State::Valid(foreign), &["foreign"]);
    add(&dirs, &policy(&endpoint), &["ours"]);
    flush(&dirs, &policy(&(endpoint + "commands = 'program'"))).unwrap();

    let [sent] = received(&requests).try_into().unwrap();
    assert_eq!((&sent.id, sent.command), (&stored(&dirs)[2].id, None));
}

#[test]
fn the_collector_chooses_the_wait() {
    let (endpoint, _) = collector(|_| "429 Too Many Requests\r\nretry-after: 600\r\n\r\n");
    let ((_home, dirs), state, start) = (dirs(), policy(&endpoint), Timestamp::now());
    add(&dirs, &state, &["a"]);
    let retry_at = flush(&dirs, &state).unwrap().retry_at.unwrap();
    assert!(start.duration_until(retry_at).as_secs() >= 600);

    let now = "2026-01-01T00:00:00Z".parse().unwrap();
    let waits = ["Thu, 01 Jan 2026 00:02:00 GMT", "soon"].map(|header| retry_after(header, now));
    assert_eq!(waits, [Some(SignedDuration::from_mins(2)), None]);
}

#[test]
fn a_bad_header_is_named_by_its_line_alone() {
    let error = headers(&Default::default(), "A: b\nBearer hunter22").unwrap_err();
    assert_eq!(format!("{error:#}"), "audit.headers_file: line 2 is not `Name: value`");
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_backoff_lasts_from_a_second_to_an_hour(failures: u32, wish: Option<i64>) {
        let (mut progress, now) = (Progress::default(), Timestamp::now());
        progress.failures = failures;
        let retry_after = wish.map(SignedDuration::from_secs);
        progress.fail(&Failure { message: String::new(), retry_after }, now);
        prop_assert!(progress.backs_off(now + SignedDuration::from_millis(999)));
        prop_assert!(!progress.backs_off(now + SignedDuration::from_hours(1)));
    }
}
