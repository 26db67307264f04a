//! Many hooks, killed processes and a collector that fails in every way.

use std::{
    collections::{HashMap, HashSet},
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Stdio,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use maisecrets_tests::{World, wait_until, world};
use rustix::process::{Signal, kill_process};
use serde_json::Value;

use super::{PLAIN, call, hook, senders, set_up};

const WORKERS: u64 = 16;
const RECORDS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Answer {
    Takes,
    /// Keeps the records, but the sender never learns of it.
    TakesAndCloses,
    Resets,
    Hangs,
    Refuses(&'static str),
}
use Answer::*;

const ANSWERS: [Answer; 7] = [
    Takes,
    TakesAndCloses,
    Resets,
    Hangs,
    Refuses("401 Unauthorized"),
    Refuses("429 Too Many Requests\r\nretry-after: 1"),
    Refuses("503 Service Unavailable"),
];

#[derive(Default)]
struct Seen {
    /// Each command with the id of each of its copies.
    ids: HashMap<String, Vec<String>>,
    answers: HashSet<Answer>,
}

fn serve(stream: TcpStream, answer: Answer, seen: &Mutex<Seen>) -> io::Result<()> {
    seen.lock().unwrap().answers.insert(answer);
    if answer == Resets {
        // Closing with unread bytes sends a reset.
        return stream.peek(&mut [0]).map(drop);
    }
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.ok_or(io::ErrorKind::UnexpectedEof)?.parse().unwrap()];
    stream.read_exact(&mut body)?;
    if let Takes | TakesAndCloses = answer {
        let request: Value = serde_json::from_slice(&body)?;
        for log in request["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap() {
            let text = |key: &str| {
                let pair = log["attributes"].as_array()?.iter().find(|pair| pair["key"] == key)?;
                Some(pair["value"]["stringValue"].as_str()?.to_owned())
            };
            if let Some(command) = text("process.command_line") {
                let id = text("log.record.uid").unwrap();
                seen.lock().unwrap().ids.entry(command).or_default().push(id);
            }
        }
    }
    let status = match answer {
        Takes => "200 OK",
        Refuses(status) => status,
        Hangs => return stream.read(&mut [0]).map(drop),
        TakesAndCloses | Resets => return Ok(()),
    };
    write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
}

/// The lines that got their question. A record is owed for each of them.
fn work(w: &World, worker: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(worker);
    let asked = |number| {
        let line = format!("ssh web1 touch {worker}-{number}");
        let mut hook = hook(w).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(call(&line).as_bytes()).unwrap();
        let doomed = random.u8(..10) == 0;
        if doomed {
            thread::sleep(Duration::from_micros(random.u64(..100_000)));
            hook.kill().unwrap();
        }
        let reply = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
        let asks = reply.contains(r#""ask""#);
        assert!((asks || doomed) && !reply.contains("could not"), "{reply}");
        asks.then_some(line)
    };
    (0..).filter_map(asked).take((RECORDS / WORKERS) as usize).collect()
}

#[test]
#[ignore = "needs root"]
fn ten_thousand_records_outlast_killed_processes_and_a_failing_collector() {
    world(|w| {
        set_up(w, PLAIN);
        let listener = TcpListener::bind("127.0.0.1:4318").unwrap();
        let seen: &Mutex<Seen> = Box::leak(Box::default());
        thread::spawn(move || {
            let answers = ANSWERS.into_iter().flat_map(|answer| [answer, Takes]).cycle();
            for (stream, answer) in listener.incoming().flatten().zip(answers) {
                thread::spawn(move || serve(stream, answer, seen));
            }
        });
        static CALM: AtomicBool = AtomicBool::new(false);
        let killer = thread::spawn(|| {
            let (mut random, mut killed) = (fastrand::Rng::with_seed(0), 0);
            while !CALM.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(random.u64(..5000)));
                let kill = |pid| kill_process(pid, Signal::KILL).ok();
                killed += senders().into_iter().filter_map(kill).count();
            }
            killed
        });
        let owed: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..WORKERS).map(|n| scope.spawn(move || work(w, n))).collect();
            workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
        });
        CALM.store(true, Ordering::Relaxed);
        wait_until("nothing is pending", || w.sh("maisecrets audit flush").code == Some(0));

        assert!(killer.join().unwrap() > 0);
        let seen = seen.lock().unwrap();
        assert_eq!((owed.len() as u64, seen.answers.len()), (RECORDS, ANSWERS.len()));
        let lost: Vec<_> = owed.iter().filter(|line| !seen.ids.contains_key(*line)).collect();
        assert!(lost.is_empty(), "{lost:?}");
        let numbers = w.records().into_iter().map(|record| record["sequence"].as_u64().unwrap());
        assert!(numbers.zip(1..).all(|(number, wanted)| number == wanted));
        assert!(seen.ids.values().any(|ids| ids.len() > 1));
        assert!(seen.ids.values().all(|ids| ids.iter().all(|id| *id == ids[0])));
        assert_eq!(
            seen.ids.values().map(|ids| &ids[0]).collect::<HashSet<_>>().len(),
            seen.ids.len()
        );
    });
}
