use std::{collections::HashSet, thread, time::SystemTime};

use proptest::prelude::*;

use super::*;
use crate::audit::{
    record,
    tests::{asked, central, dirs, seeded, stored},
};

fn add(spool: &Spool, state: &State, count: usize) {
    let now = Timestamp::now();
    spool
        .append(&vec![crate::audit::seal(asked("reboot"), state, now); count], state, now)
        .unwrap();
}

fn age(spool: &Spool, segment: u64, days: u64) {
    let time = SystemTime::now() - std::time::Duration::from_hours(24 * days);
    File::options().append(true).open(spool.path(segment)).unwrap().set_modified(time).unwrap();
}

#[test]
fn many_writers_lose_and_tear_nothing() {
    let (_home, dirs) = dirs();
    let long = "x ".repeat(2000);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..25 {
                    record(&dirs, &central(), Timestamp::now(), vec![asked(&long)]).unwrap();
                }
            });
        }
    });
    let ids: HashSet<_> = stored(&dirs).into_iter().map(|record| record.id).collect();
    assert_eq!(ids.len(), 200);
    assert!(stored(&dirs).iter().map(|record| record.sequence).eq((1..=200).map(Some)));
    assert!(Spool::of(&dirs).segments().unwrap().len() > 1);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_it() {
    use std::os::unix::fs::MetadataExt;
    let (_home, dirs) = dirs();
    let spool = Spool::of(&dirs);
    add(&spool, &central(), 1);
    let modes = [spool.folder.clone(), spool.path(1)].map(|path| path.metadata().unwrap().mode());
    assert_eq!(modes.map(|mode| mode & 0o777), [0o700, 0o600]);
}

#[test]
fn after_thirty_days_only_pending_records_stay() {
    let (_home, dirs) = dirs();
    let (spool, state) = (Spool::of(&dirs), central());
    for (segment, days) in [(1, 40), (2, 31), (3, 29)] {
        add(&spool, &state, 1);
        age(&spool, segment, days);
    }
    let expire = |lines_sent: usize| {
        let mut progress = Progress::load(spool.folder());
        let last = spool.lines(progress.sent).unwrap().take(lines_sent).last();
        progress.sent = last.map_or(progress.sent, |line| line.unwrap().end);
        progress.save(spool.folder()).unwrap();
        spool.expire(&state, Timestamp::now()).unwrap();
        spool.segments().unwrap()
    };
    assert_eq!([expire(0), expire(1), expire(2)], [vec![1, 2, 3], vec![2, 3], vec![3]]);
}

#[test]
fn without_a_collector_records_go_after_thirty_days() {
    let (_home, dirs) = dirs();
    let spool = Spool::of(&dirs);
    add(&spool, &State::Unmanaged, 3);
    age(&spool, 1, 31);
    add(&spool, &State::Unmanaged, 1);
    assert_eq!(stored(&dirs).len(), 1);
}

#[test]
fn past_the_cap_every_lost_record_is_counted() {
    let (_home, dirs) = dirs();
    let spool = Spool { cap: 16 << 10, ..Spool::of(&dirs) };
    for segment in 1..=20 {
        add(&spool, &central(), 10);
        age(&spool, segment, 1);
    }
    let records = stored(&dirs);
    assert!(records.len() < 40);
    // Also those that a notice stood for, which has gone itself.
    assert_eq!(records.iter().map(|record| record.dropped().unwrap_or(1)).sum::<u64>(), 200);
}

#[test]
fn records_after_a_deleted_segment_are_pending() {
    let (_home, dirs) = dirs();
    let spool = Spool::of(&dirs);
    add(&spool, &central(), 2);
    let mut progress = Progress::default();
    progress.sent = spool.lines(progress.sent).unwrap().last().unwrap().unwrap().end;
    progress.save(spool.folder()).unwrap();
    fs::remove_file(spool.path(1)).unwrap();
    add(&spool, &central(), 3);
    assert_eq!(spool.lines(progress.sent).unwrap().count(), 3);
}

#[test]
fn a_broken_spool_is_an_error_that_names_it() {
    let (_home, dirs) = dirs();
    fs::create_dir(&dirs.user).unwrap();
    fs::write(dirs.user.join("audit"), "").unwrap();
    let error = record(&dirs, &central(), Timestamp::now(), vec![asked("reboot")]).unwrap_err();
    assert_eq!(error.to_string(), format!("cannot write to {}", dirs.user.join("audit").display()));
}

fn send_all(spool: &Spool) {
    let mut progress = Progress::load(spool.folder());
    progress.sent = spool.lines(progress.sent).unwrap().last().unwrap().unwrap().end;
    progress.save(spool.folder()).unwrap();
}

#[test]
fn no_change_to_the_files_hides_a_later_record() {
    let changes: [fn(&Spool); 7] = [
        |spool| fs::write(spool.path(2), "").unwrap(),
        |spool| File::options().write(true).open(spool.path(2)).unwrap().set_len(99).unwrap(),
        |spool| fs::remove_file(spool.path(2)).unwrap(),
        |spool| fs::rename(spool.path(1), spool.path(2)).unwrap(),
        |spool| fs::write(spool.folder.join(HEAD), "1").unwrap(),
        |spool| fs::remove_dir_all(&spool.folder).unwrap(),
        |spool| fs::remove_file(spool.folder.join("sender.json")).unwrap(),
    ];
    for (number, change) in changes.iter().enumerate() {
        for has_digest in [true, false] {
            let (_home, dirs) = dirs();
            let spool = Spool::of(&dirs);
            // With one time, all records have one length.
            let now = Timestamp::now();
            let add = || {
                let new = [(); 3].map(|()| crate::audit::seal(asked("ls"), &central(), now));
                spool.append(&new, &central(), now).unwrap();
                new.map(|record| record.id)
            };
            add();
            fs::remove_file(spool.folder.join(HEAD)).unwrap();
            add();
            send_all(&spool);
            let mut progress = Progress::load(spool.folder());
            progress.sent.digest.take_if(|_| !has_digest);
            progress.save(spool.folder()).unwrap();
            assert!(!spool.goes_past(progress.sent));

            change(&spool);
            let new = add();
            // A sender that was under way still has its position.
            let lines = spool.lines(progress.sent).unwrap();
            let pending: Vec<_> = lines.filter_map(|line| line.unwrap().record).collect();
            let ids: Vec<_> = pending.iter().map(|record| record.id.clone()).collect();
            assert!(ids.ends_with(&new), "change {number}, digest {has_digest}");
            assert_eq!(pending.last().unwrap().sequence, Some(9), "change {number}");
            assert!(spool.goes_past(progress.sent));
        }
    }
}

#[test]
fn a_crash_at_any_byte_of_a_write_leaves_no_gap() {
    let (_home, dirs) = dirs();
    let (spool, note) = (Spool::of(&dirs), dirs.user.join(SERIES));
    add(&spool, &central(), 1);
    let (noted, start) = (fs::read(&note).unwrap(), fs::read(spool.path(1)).unwrap().len());
    add(&spool, &central(), 2);
    let whole = fs::read(spool.path(1)).unwrap();
    for end in (start..whole.len()).step_by(97).chain([whole.len() - 1, whole.len()]) {
        fs::write(spool.path(1), &whole[..end]).unwrap();
        fs::write(&note, &noted).unwrap();
        add(&spool, &central(), 1);
        let numbers: Vec<_> = stored(&dirs).iter().map(|it| it.sequence.unwrap()).collect();
        assert!(numbers.iter().copied().eq(1..=numbers.len() as u64), "{end}: {numbers:?}");
    }
}

#[test]
fn records_that_no_collector_gets_take_no_number_from_its_series() {
    let (_home, dirs) = dirs();
    for state in [central(), State::Unmanaged, central(), central()] {
        add(&Spool::of(&dirs), &state, 1);
    }
    let records = stored(&dirs);
    assert!(records.iter().map(|record| record.sequence).eq([1, 1, 1, 2].map(Some)));
    assert_eq!(records.iter().map(|record| &record.spool).collect::<HashSet<_>>().len(), 3);
}

#[test]
fn other_records_of_the_same_length_are_pending() {
    let (_home, dirs) = dirs();
    let spool = Spool::of(&dirs);
    add(&spool, &central(), 2);
    send_all(&spool);
    fs::write(spool.path(1), fs::read_to_string(spool.path(1)).unwrap().replace("web1", "web2"))
        .unwrap();
    assert!(spool.goes_past(Progress::load(spool.folder()).sent));
    assert_eq!(crate::audit::status(&dirs, &central()).pending, 2);
}

#[test]
fn lost_records_are_reported_once() {
    let (_home, dirs) = dirs();
    let hooks = |works: bool| {
        let hook = || record(&dirs, &central(), Timestamp::now(), vec![asked("a"), asked("b")]);
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(hook().is_ok(), works));
            }
        });
        crate::audit::status(&dirs, &central())
    };
    fs::create_dir(&dirs.user).unwrap();
    fs::write(dirs.user.join("audit"), "").unwrap();
    let status = hooks(false).to_string();
    assert!(status.contains("not a folder); 16 records could not be stored"), "{status}");
    fs::remove_file(dirs.user.join("audit")).unwrap();
    assert!(hooks(true).stores_all());
    assert_eq!(Vec::from_iter(stored(&dirs).iter().filter_map(Record::dropped)), [16]);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn damage_costs_no_other_record(damage: Vec<u8>, file in r"head|00000001\.jsonl|sender\.json") {
        let (_home, dirs) = dirs();
        let spool = Spool::of(&dirs);
        add(&spool, &central(), 2);
        let file = File::options().create(true).append(true).open(spool.folder.join(file));
        file.unwrap().write_all(&damage).unwrap();
        add(&spool, &central(), 3);
        prop_assert_eq!(stored(&dirs).len(), 5);
    }
}
