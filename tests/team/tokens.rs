//! Who may read and write, and under which name.

use elbow::backend::Backend;
use elbow::model::ErrorCode;
use elbow::model::ledger::*;

use crate::team::*;

#[test]
fn tokens_are_listed_and_revoked_but_never_stored_or_logged() {
    let team = Team::new();
    let tokens = [team.token("ana", "shop"), team.token("Ana", "shop"), team.token("bo", "acme/my_api")];
    assert_eq!(client(&team.server.url, &tokens[1]).me().unwrap().name, "ana");
    assert_eq!(client(&team.server.url, &tokens[2]).me().unwrap().space, "acme/my_api");
    for file in ["team.db", "team.db-wal", "server.log"] {
        let bytes = std::fs::read(team.sandbox.root.join(file)).unwrap();
        assert!(
            tokens.iter().all(|token| !String::from_utf8_lossy(&bytes).contains(&token[token.len() - 16..]))
        );
    }
    let listed = team.admin(0, &["list", "--space", "shop"]);
    assert_eq!(listed["tokens"].as_array().unwrap().len(), 2);
    team.admin(0, &["revoke", listed["tokens"][0]["id"].as_str().unwrap()]);
    team.admin(0, &["revoke", &tokens[2]]);
    assert_eq!(tokens.map(|token| client(&team.server.url, &token).me().is_ok()), [false, true, false]);
    team.admin(2, &["revoke", "bo"]);
    for (name, space) in [("ana/bot", "shop"), ("a b", "shop"), ("", "shop"), ("elbow", "shop"), ("ana", "")]
    {
        assert_eq!(team.admin(2, &["create", name, "--space", space])["error"]["code"], "BAD_INPUT");
    }
}

#[test]
fn a_database_file_that_is_missing_is_not_taken_for_an_empty_one() {
    let team = Team::new();
    for command in [&["list"][..], &["revoke", "ana"]] {
        let answer = team.sandbox.main.json(2, &[&["token", "--database", "typo.db"], command].concat());
        assert_eq!(answer["error"]["message"], "there is no database file `typo.db`");
    }
}

#[test]
fn a_revoked_token_reads_and_writes_nothing_until_it_is_swapped() {
    let team = Team::new();
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    ana.json(0, &["lock", "cart.py:total"]);
    bo.json(0, &["lock", "cart.py:tax"]);
    team.admin(0, &["revoke", "bo"]);
    for args in [&["status"][..], &["log"], &["release", "--all"], &["lock", "cart.py:tax"]] {
        let answer = bo.json(2, args);
        assert!(
            answer["error"]["code"] == "UNAUTHORIZED" && !answer.to_string().contains("total"),
            "{answer}"
        );
    }
    assert_eq!(join(&bo, &team.token("bo", "shop"), &[&team.server.url]).code, 0);
    bo.json(0, &["release", "cart.py:tax"]);
    assert_eq!(locks(&ana), ["ana cart.py:total"]);
}

#[test]
fn revoking_a_token_withdraws_the_lanes_that_were_published_with_it() {
    let team = Team::new();
    let tokens = [team.token("ana", "shop"), team.token("ana", "shop"), team.token("bo", "shop")];
    for (worktree, token) in ["laptop", "desk", "bo"].into_iter().zip(&tokens) {
        let caller = Caller { worktree: worktree.into(), ..Caller::default() };
        <dyn Backend>::ask(&client(&team.server.url, token), &caller, PublishLane(Default::default()))
            .unwrap();
    }
    let bo: &dyn Backend = &client(&team.server.url, &tokens[2]);
    let before = bo.ask(&Caller::default(), ListLanes).unwrap().cursor;
    team.admin(0, &["revoke", &tokens[0]]);
    let left = bo.ask(&Caller::default(), ListLanes).unwrap().answer;
    assert_eq!(left.iter().map(|head| &head.worktree).collect::<Vec<_>>(), ["desk", "bo"]);
    let heard = bo.ask(&Caller::default(), ChangesAfter(before)).unwrap().answer.writes;
    assert!(heard.iter().any(|(key, value)| key.contains("laptop") && value.is_none()), "{heard:?}");
}

#[test]
fn a_token_for_another_space_neither_sees_nor_touches_this_one() {
    let team = Team::new();
    let (ana, stranger, token) = (team.member("ana"), team.clone_as("stranger"), team.token("ana", "other"));
    ana.json(0, &["lock", "cart.py:total"]);
    for bad in ["", "nonsense", &token.replace("_other_", "_shop_"), &token.replace("_other_", "_nowhere_")] {
        assert_eq!(join(&stranger, bad, &[&team.server.url]).code, 2);
    }
    assert_eq!(join(&stranger, &token, &[&team.server.url]).code, 0);
    assert!(locks(&stranger).is_empty());
    stranger.json(0, &["release", "cart.py", "--force"]);
    stranger.json(0, &["lock", "cart.py"]);
    assert_eq!(locks(&ana), ["ana cart.py:total"]);
}

#[test]
fn plain_http_beyond_this_machine_is_refused_before_a_token_is_read() {
    let team = Team::new();
    // With no token at hand, nothing could be sent even if the refusal were missing.
    let run = join(&team.clone_as("ana"), "", &["http://team.invalid"]);
    assert!(
        run.code == 2 && run.stderr.contains("in the clear") && run.stderr.contains("--allow-http"),
        "{run:?}"
    );
}

#[test]
fn nobody_acts_under_the_name_of_another_or_reads_their_messages() {
    let team = Team::new();
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|name| client(&team.server.url, &team.token(name, "shop")));
    let [ana, bo, cy]: [&dyn Backend; 3] = [&ana, &bo, &cy];
    let caller =
        Caller { key: "k".into(), name: "ana".into(), owner: Some("ana".into()), ..Caller::default() };
    assert_eq!([ana, bo].map(|it| it.ask(&caller, Heartbeat).unwrap().me), ["ana", "bo"]);
    let symbols = vec!["cart.py".parse().unwrap()];
    ana.ask(&caller, TakeLock { symbols: symbols.clone(), ..TakeLock::default() }).unwrap();
    let to_ana = Channel::Direct("ana".into());
    bo.ask(&caller, Say { channel: to_ana.clone(), text: "private".into(), ..Say::default() }).unwrap();

    let named = Caller { named: true, ..caller.clone() };
    let child = Caller { key: "child".into(), parent: Some("k".into()), ambiguous: true, ..caller.clone() };
    for pose in [&caller, &named, &child] {
        assert!(cy.ask(pose, Heartbeat).unwrap().me.starts_with("cy"));
        let lock = cy.ask(pose, TakeLock { symbols: symbols.clone(), ..TakeLock::default() });
        assert_eq!(lock.unwrap_err().code, ErrorCode::LockConflict);
        assert!(cy.ask(pose, EndWorktrees(vec![String::new()])).unwrap().answer.is_empty());
        let reads: [Action; 5] = [
            PeekInbox { after: Some(0), limit: None }.into(),
            History { channel: to_ana.clone(), ..History::default() }.into(),
            ReadLog::default().into(),
            Overview.into(),
            ChangesAfter(0).into(),
        ];
        for action in reads {
            let reply = cy.send(&Request { id: None, caller: pose.clone(), action }).unwrap();
            assert!(!format!("{reply:?}").contains("private"), "{reply:?}");
        }
    }
    assert_eq!(cy.ask(&caller, TakeName { name: "bo".into() }).unwrap().me, "cy/bo");
    assert_eq!(ana.ask(&caller, TakeInbox::default()).unwrap().answer.messages[0].text, "private");
}
