//! Lanes that no honest client would publish, and lanes past the limits.

use elbow::backend::Backend;
use elbow::model::ledger::{
    Action, Caller, ListLanes, MemoryRecords, PublishLane, PublishedWork, Request, WithdrawLanes, apply,
    commit,
};
use elbow::model::{ErrorCode, Result, Time, limits};
use serde_json::{Value, json};

use crate::support::Worktree;
use crate::team::{Team, client};
use crate::{FILE, found, lanes, pair, publish};

/// The request that would publish an edit of `total`.
fn honest(clone: &Worktree) -> Value {
    clone.edit(FILE, "return 1", "return 10");
    clone.json(0, &["shared"])["request"].clone()
}

fn send(team: &Team, token: &str, request: &Value) -> Result<()> {
    client(&team.server.url, token).send(&serde_json::from_value(request.clone()).unwrap()).map(drop)
}

#[test]
fn absurd_ranges_and_hostile_words_do_no_harm() {
    let (team, ana, bo) = pair();
    let (mut request, token) = (honest(&ana), team.token("eve", "shop"));
    let mut with = |pointer: &str, value: Value| {
        *request.pointer_mut(&format!("/action/publishLane{pointer}")).unwrap() = value;
        send(&team, &token, &request)
    };
    assert_eq!(with("/files/0/own/hunks/0/added", json!(u32::MAX)).unwrap_err().code, ErrorCode::BadInput);
    with("/files/0/own/hunks/0/added", json!(limits::FILE_BYTES_MAX)).unwrap();
    with("/name", json!("x\u{1b}[2J")).unwrap();
    with("/files/0/own/hunks/0/symbols/0/signature", json!("\u{1b}[2J\n-fake")).unwrap();
    let diff = bo.elbow(&["diff", "eve"]).stdout;
    assert!(
        diff.contains("16777216 lines") && !diff.contains('\u{1b}') && !diff.contains("\n-fake"),
        "{diff}"
    );

    with("/files/0/own/hunks/0/start", json!(1_000_000)).unwrap();
    with("/files/0/since", json!(i64::MIN)).unwrap();
    with("/fork", json!("../../outside")).unwrap();
    assert!(
        matches!(&found(&bo, &[FILE])[..], [only] if only.starts_with("in-progress") && only.ends_with('~'))
    );
}

#[test]
fn a_path_that_leaves_the_repository_cannot_be_read_from_the_wire() {
    let (_team, ana, _bo) = pair();
    let request = honest(&ana).to_string();
    assert!(serde_json::from_str::<Request>(&request).is_ok());
    for path in ["../cart.py", "/cart.py", ".git/config"] {
        assert!(serde_json::from_str::<Request>(&request.replace(FILE, path)).is_err(), "{path}");
    }
}

#[test]
fn nobody_replaces_or_withdraws_anothers_lane() {
    let (team, ana, bo) = pair();
    let (mut request, token) = (honest(&ana), team.token("eve", "shop"));
    publish(&ana);
    send(&team, &token, &request).unwrap();
    assert_eq!(lanes(&bo), ["ana/rounding", "eve/rounding"]);
    let worktree = request["caller"]["worktree"].as_str().unwrap().to_owned();
    request["action"] = json!({ "withdrawLanes": WithdrawLanes(vec![worktree]) });
    send(&team, &token, &request).unwrap();
    assert_eq!(lanes(&bo), ["ana/rounding"]);
}

#[test]
fn a_flood_of_new_files_crowds_out_no_edit_and_leaves_only_its_own_files_unchecked() {
    let (team, ana, bo) = pair();
    (0..limits::LANE_FILES_MAX + 5).for_each(|number| ana.write(&format!("build/{number}.txt"), "x\n"));
    let mut request = honest(&ana);
    let files = request["action"]["publishLane"]["files"].as_array_mut().unwrap();
    assert_eq!(files.drain(1..).count(), limits::LANE_FILES_MAX - 1);
    request["action"]["publishLane"]["omitsEdits"] = json!(true);
    let left_out = request["action"]["publishLane"]["omittedPaths"][5].as_str().unwrap().to_owned();
    send(&team, &team.token("ana", "shop"), &request).unwrap();
    assert_eq!(found(&bo, &[FILE]), ["in-progress cart.py:total ana/rounding"]);
    assert_eq!(bo.json(0, &["status"])["notCompared"][0]["message"], "6 changed files went unpublished");
    bo.write(&left_out, "y\n");
    bo.edit(FILE, "return 2", "return 20");
    let findings = bo.json(2, &["check"])["findings"].clone();
    let unchecked = findings.as_array().unwrap().iter().filter(|it| it["code"] == "unchecked");
    assert_eq!(unchecked.map(|it| &it["path"]).collect::<Vec<_>>(), [&left_out]);
}

#[test]
fn a_malformed_summary_affects_only_the_files_of_its_lane() {
    let (team, ana, bo) = pair();
    let eve = team.clone_as("eve");
    eve.write("eve.py", "def other():\n    pass\n");
    let mut request = eve.json(0, &["shared"])["request"].clone();
    request["action"]["publishLane"]["summary"] = json!("{");
    send(&team, &team.token("eve", "shop"), &request).unwrap();
    ana.edit(FILE, "def tax", "def levy");
    ana.json(0, &["check"]);
    bo.write("pay.py", "from cart import tax\n\n\ndef pay():\n    return tax()\n");
    assert!(found(&bo, &[]).iter().all(|it| it.starts_with("stale-use")) && bo.elbow(&["check"]).code == 1);
    bo.write("eve.py", "from cart import total\n\ntotal()\n");
    assert!(bo.json(2, &["check", "eve.py"]).to_string().contains("are malformed"));
}

#[test]
fn lanes_expire_and_one_person_has_only_so_many() {
    let mut records = MemoryRecords::new();
    let mut ask = |worktree: usize, action: Action, now: Time| {
        let caller = Caller {
            key: "k".into(),
            name: "ana".into(),
            worktree: worktree.to_string(),
            ..Caller::default()
        };
        let outcome = apply(&records, &Request { id: None, caller, action }, now).unwrap();
        commit(&mut records, outcome.writes);
        outcome.reply.unwrap().typed::<ListLanes>().map(|reply| reply.answer.len())
    };
    for worktree in 0..limits::LANES_MAX + 3 {
        ask(worktree, PublishLane(PublishedWork::default()).into(), Time(0));
    }
    assert_eq!(ask(0, ListLanes.into(), Time(0) + limits::LANE_LASTS), Some(limits::LANES_MAX));
    assert_eq!(ask(0, ListLanes.into(), Time(1) + limits::LANE_LASTS), Some(0));
}
