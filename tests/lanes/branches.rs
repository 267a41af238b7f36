//! Trunks, landings, stacks, rewritten history and remotes.

use super::*;

/// A clone with its own user, whose `origin` is the sandbox's repository.
fn clone(sandbox: &Sandbox, name: &str) -> Worktree {
    sandbox.main.git(&["clone", "-q", ".", &format!("../{name}")]);
    let clone = sandbox.folder(name);
    clone.set_user(name);
    clone
}

fn squash(trunk: &Worktree, branch: &str) {
    trunk.git(&["merge", "-q", "--squash", branch]);
    trunk.commit("Land it");
}

#[test]
fn landed_work_is_the_trunks_until_i_take_it_in_however_it_landed() {
    let merge = |trunk: &Worktree, branch: &str| drop(trunk.git(&["merge", "-q", "--no-ff", branch]));
    let rebase = |trunk: &Worktree, branch: &str| drop(trunk.git(&["cherry-pick", &format!("..{branch}")]));
    for land in [merge, squash, rebase] {
        let (sandbox, me, ana) = pair();
        ana.change("three", "3");
        ana.change("3", "III");
        ana.change("six", "6");
        sandbox.main.change("ten", "10");
        land(&sandbox.main, "ana");
        me.edit(FILE, "three", "drei");
        assert_eq!(me.sees(FILE), ["main conflicts: Lines 2..3"]);
        me.git(&["reset", "-q", "--hard", "main"]);
        assert_eq!(me.sees(FILE), NOTHING);
        sandbox.main.change("III", "tres");
        me.git(&["merge", "-q", "main"]);
        me.edit(FILE, "tres", "drei");
        assert_eq!(me.sees(FILE), NOTHING);
        assert_eq!(me.changed_in("ana"), NOTHING);
        assert_eq!(ana.sees(FILE), ["main changed 2..3, 9..10", "me changed 2..3"]);
    }
}

#[test]
fn a_branch_that_i_picked_and_reverted_is_theirs_again() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.change("ten", "10");
    me.git(&["cherry-pick", "ana"]);
    me.git(&["revert", "--no-edit", "HEAD"]);
    me.change("four", "4");
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 2..4"]);
}

#[test]
fn undoing_a_commit_that_we_share_conflicts_with_my_change_to_it() {
    let cases = [
        ("change 3 three f", "change 3 line f"),
        ("change 3 three f", "change 3 line f; lines h >h"),
        ("sed -i 's/$/\r/' f", "sed -i 's/\r//' f; lines h >h"),
    ];
    for (shared, undo) in cases {
        let sandbox = Sandbox::new(&[]);
        let git = &sandbox.main;
        git.sh("lines f >f; save; git switch -qc below; lines g >g; save");
        git.sh(&format!("{shared}; save; git branch above; {undo}; save"));
        git.sh("git switch -q above; sed -i '3s/^/more /' f; save");
        assert_eq!(git.conflicts_of_merging("below").len(), 1);
        for lane in ["above", "below"] {
            git.git(&["switch", "-q", lane]);
            let run = git.elbow(&["check"]);
            assert!(run.code == 1 && run.stdout.contains("warning[will-conflict]"), "{shared}: {run:?}");
        }
    }
}

#[test]
fn work_that_no_hunk_shows_lands_too() {
    let add_mark = "sed -i '1s/^/\u{feff}/' f; save";
    let one_crlf = "sed -i '7s/$/\r/' f; save";
    let cases = [
        (format!("change 3 three f; save; {add_mark}"), "change 9 nine f; save"),
        ("change 3 three f; save; chmod +x f; save".into(), "change 9 nine f; save"),
        (one_crlf.into(), add_mark),
        ("git mv f g; save; seq 50 >g; save".into(), "lines h >h; save"),
    ];
    for (theirs, meanwhile) in cases {
        let sandbox = Sandbox::new(&[]);
        sandbox.main.sh("lines f >f; save");
        sandbox.worktree("ana").sh(&theirs);
        sandbox.main.sh(meanwhile);
        assert_ne!(sandbox.main.changed_in("ana"), NOTHING, "{theirs}");
        sandbox.main.git(&["cherry-pick", "..ana"]);
        assert_eq!(sandbox.main.changed_in("ana"), NOTHING, "{theirs}");
    }
}

#[test]
fn work_that_landed_through_a_resolved_conflict_has_landed() {
    let (sandbox, me, ana) = pair();
    ana.change("one", "import a\none");
    sandbox.main.change("one", "import b\none");
    sandbox.main.change("one", "import a\none");
    me.git(&["merge", "-q", "main"]);
    assert_eq!(me.sees(FILE), NOTHING);
}

#[test]
fn only_work_after_a_squash_is_still_theirs() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    squash(&sandbox.main, "ana");
    ana.change("ten", "10");
    me.git(&["merge", "-q", "main"]);
    me.edit(FILE, "3", "drei");
    assert_eq!(me.sees(FILE), ["ana changed 9..10"]);
}

#[test]
fn the_trunks_changes_are_blamed_on_neither_of_two_lanes() {
    let (sandbox, old, new) = pair();
    sandbox.main.change("one\ntwo", "1\n1.5\n2");
    new.git(&["merge", "-q", "main"]);
    old.edit(FILE, "six", "6");
    new.edit(FILE, "ten", "10");
    assert_eq!(old.sees(FILE), ["main changed 0..2", "ana changed 9..10"]);
    assert_eq!(new.sees(FILE), ["me changed 6..7"]);
    new.edit(FILE, "six", "sechs");
    assert_eq!(old.sees(FILE), ["main changed 0..2", "ana conflicts: Lines 5..6"]);
    assert_eq!(new.sees(FILE), ["me conflicts: Lines 6..7"]);
}

#[test]
fn work_inside_a_passage_that_only_the_newer_trunk_has_is_not_blamed() {
    let (sandbox, old, new) = pair();
    sandbox.main.change("six", "six\nalpha\nbeta\ngamma");
    new.git(&["merge", "-q", "main"]);
    new.edit(FILE, "beta", "b");
    old.edit(FILE, "six", "six\nmine");
    assert_eq!(old.sees(FILE), ["main conflicts: Lines 6..7"]);
}

#[test]
fn the_trunk_names_the_author_of_the_work_and_not_of_the_merge() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    sandbox.main.git(&["merge", "-q", "--no-ff", "ana"]);
    sandbox.main.commit("Something else");
    let other_change = &me.view(FILE).other_changes[0];
    assert_eq!((other_change.who.as_str(), other_change.why.as_deref()), ("ana", Some("Make three 3")));
}

#[test]
fn a_stacked_lane_may_edit_its_parents_lines_until_the_parent_does() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.git(&["merge", "-q", "ana"]);
    me.change("3", "drei");
    assert_eq!(me.sees(FILE), NOTHING);
    assert_eq!(ana.sees(FILE), ["me changed 2..3"]);
    let snapshot = me.snapshot();
    assert_eq!(snapshot.changes(lane(&snapshot, "ana"), &snapshot.me).unwrap(), []);
    ana.edit(FILE, "3", "III");
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 2..3"]);
}

#[test]
fn an_amended_or_rebased_parent_counts_only_for_what_it_changed_again() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.git(&["merge", "-q", "ana"]);
    me.change("3", "drei");
    ana.edit(FILE, "ten", "10");
    ana.git(&["commit", "-qa", "--amend", "-m", "Amended"]);
    assert_eq!(me.sees(FILE), ["ana changed 9..10"]);
    sandbox.main.change("one", "0\n1");
    ana.git(&["rebase", "-q", "main"]);
    assert_eq!(me.sees(FILE), ["main changed 0..1", "ana changed 9..10"]);
    assert_eq!(ana.sees(FILE), ["me changed 3..4"]);
    ana.edit(FILE, "3", "III");
    assert_eq!(me.sees(FILE)[1], "ana conflicts: Lines 2..3");
}

#[test]
fn a_lane_that_dropped_my_commits_has_not_undone_them() {
    let (_sandbox, me, ana) = pair();
    me.change("three", "3");
    ana.git(&["merge", "-q", "me"]);
    ana.git(&["reset", "-q", "--hard", "main"]);
    ana.change("ten", "10");
    me.edit(FILE, "3", "drei");
    assert_eq!(me.sees(FILE), ["ana changed 9..10"]);
}

#[test]
fn a_stack_on_a_squashed_branch_gets_the_rebase_that_works() {
    let (sandbox, me, ana) = pair();
    ana.change("three", "3");
    ana.write("other", "other\n");
    ana.commit("Add another file");
    me.git(&["merge", "-q", "ana"]);
    me.change("3", "drei");
    squash(&sandbox.main, "ana");
    assert_eq!(me.sees(FILE), ["main conflicts: Lines 2..3"]);
    assert_eq!(me.changed_in("me"), [FILE]);
    let advice = me.view(FILE).other_changes[0].advice.clone().unwrap();
    assert_eq!(advice, format!("git rebase --onto main {}", me.git(&["rev-parse", "--short=12", "ana"])));
    me.git(&advice.split(' ').skip(1).collect::<Vec<_>>());
    assert_eq!(me.sees(FILE), NOTHING);
}

#[test]
fn my_own_upstream_is_my_lane_until_someone_else_pushes_to_it() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let (me, ana) = (clone(&sandbox, "me"), clone(&sandbox, "ana"));
    me.git(&["switch", "-qc", "topic"]);
    me.change("three", "3");
    me.git(&["push", "-qu", "origin", "topic"]);
    me.edit(FILE, "3", "drei");
    me.git(&["commit", "-qa", "--amend", "-m", "Amended"]);
    assert_eq!(me.lanes(), ["topic", "origin/main"]);
    ana.git(&["pull", "-q", "origin", "topic"]);
    ana.change("ten", "10");
    ana.git(&["push", "-q", "origin", "HEAD:topic"]);
    me.git(&["fetch", "-q"]);
    assert_eq!(me.sees(FILE), ["origin/topic changed 9..10"]);
    assert_eq!(me.view(FILE).other_changes[0].who, "ana");
    assert!(me.snapshot().fetched_at.is_some());
}

#[test]
fn main_is_an_ordinary_lane_and_being_behind_is_not_work() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let on_main = clone(&sandbox, "clone");
    on_main.git(&["worktree", "add", "-q", "-b", "me", "../me"]);
    let me = sandbox.folder("me");
    sandbox.main.change("one", "1");
    me.git(&["pull", "-q", "origin", "main"]);
    assert_eq!(me.sees(FILE), NOTHING);
    on_main.change("three", "3");
    on_main.edit(FILE, "ten", "10");
    assert_eq!(me.sees(FILE), ["main changed 2..3, 9..10"]);
    assert_eq!(on_main.sees(FILE), ["origin/main changed 0..1"]);
}

#[test]
fn a_backport_on_a_release_branch_concerns_only_that_branchs_lanes() {
    let (sandbox, me, ana) = pair();
    let release = sandbox.worktree("2.4.x");
    release.change("one", "1");
    ana.git(&["merge", "-q", "2.4.x"]);
    ana.change("three", "3");
    release.change("ten", "10");
    me.edit(FILE, "three", "drei");
    assert_eq!(me.sees(FILE), NOTHING);
    assert_eq!(ana.sees(FILE), ["2.4.x changed 9..10"]);
    assert_eq!((me.snapshot().me.trunk.as_str(), ana.snapshot().me.trunk.as_str()), ("main", "2.4.x"));
}

#[test]
fn a_branch_is_a_lane_while_it_is_unmerged_and_recent() {
    let (sandbox, me, ana) = pair();
    ana.git(&["branch", "merged"]);
    ana.edit(FILE, "one", "1");
    let mut commit = ana.command("git");
    assert!(
        commit
            .args(["commit", "-qam", "Old"])
            .env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00")
            .status()
            .unwrap()
            .success()
    );
    ana.git(&["branch", "stale"]);
    ana.change("three", "3");
    ana.git(&["branch", "dependabot/bump"]);
    sandbox.main.git(&["worktree", "remove", "../ana"]);
    assert_eq!(me.lanes(), ["me", "main", "main", "ana", "dependabot/bump"]);
    let snapshot = me.snapshot();
    assert_eq!((lane(&snapshot, "ana").bot, lane(&snapshot, "dependabot/bump").bot), (false, true));
}

#[test]
fn a_persons_branch_that_is_named_after_a_bot_is_no_bots() {
    let (sandbox, me, _ana) = pair();
    for name in ["github-actions-cache", "renovate-login", "dependabot-config"] {
        sandbox.worktree(name);
        assert!(!lane(&me.snapshot(), name).bot, "{name}");
    }
}

#[test]
fn a_wrong_clock_on_the_trunk_does_not_make_its_commits_mine() {
    let (sandbox, me, _ana) = pair();
    sandbox.main.change("one", "1");
    me.git(&["merge", "-q", "main"]);
    let mut commit = sandbox.main.command("git");
    commit
        .args(["commit", "-q", "--allow-empty", "-m", "Early"])
        .env("GIT_COMMITTER_DATE", "2001-01-01T00:00:00");
    assert!(commit.status().unwrap().success());
    sandbox.main.change("ten", "10");
    assert_eq!(me.changed_in("me"), NOTHING);
    assert_eq!(me.sees(FILE), ["main changed 9..10"]);
}

#[test]
fn a_trunk_named_in_the_settings_must_exist() {
    let (_sandbox, me, _ana) = pair();
    let snapshot = |trunk: &str| {
        let settings = Settings { trunk: Some(trunk.into()), ..Settings::default() };
        Repository::open(me.location(), settings.into())
            .unwrap()
            .snapshot(&|_, _| {})
            .map(|snapshot| snapshot.me.trunk.clone())
    };
    assert_eq!(snapshot("ana").unwrap(), "ana");
    assert!(snapshot("dev").unwrap_err().message.contains("`dev`"));
}

#[test]
fn a_lane_that_has_left_a_stack_conflicts_with_it_like_any_other() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.git(&["merge", "-q", "ana"]);
    me.change("ten", "10");
    me.git(&["rebase", "-q", "--onto", "main", "ana"]);
    me.change("three", "drei");
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 2..3"]);
    assert_eq!(ana.sees(FILE), ["me conflicts: Lines 2..3"]);
}

#[test]
fn a_rebase_is_advised_only_onto_a_lane_that_has_a_copy_of_the_commits_that_it_drops() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.git(&["merge", "-q", "ana"]);
    ana.edit(FILE, "ten", "10");
    ana.git(&["commit", "-qa", "--amend", "--no-edit"]);
    assert!(me.view(FILE).other_changes[0].advice.as_ref().unwrap().starts_with("git rebase --onto ana "));

    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    me.git(&["merge", "-q", "ana"]);
    ana.git(&["reset", "-q", "--hard", "main"]);
    ana.change("three", "III");
    assert_eq!(me.sees(FILE), ["ana conflicts: Lines 2..3"]);
    assert_eq!(me.view(FILE).other_changes[0].advice, None);
}

#[test]
fn a_parent_that_squashed_its_commits_still_shares_what_it_kept() {
    let (_sandbox, me, ana) = pair();
    ana.change("three", "3");
    ana.change("six", "6");
    me.git(&["merge", "-q", "ana"]);
    me.change("3", "drei");
    ana.git(&["reset", "-q", "--soft", "main"]);
    ana.change("ten", "10");
    assert_eq!(me.sees(FILE), ["ana changed 9..10"]);
    assert_eq!(ana.sees(FILE), ["me changed 2..3"]);
}

#[test]
fn the_part_of_a_branch_that_has_landed_conflicts_with_nobody_who_builds_on_it() {
    let (sandbox, me, ana) = pair();
    ana.edit(FILE, "three", "3");
    ana.change("ten", "10");
    sandbox.main.edit(FILE, "three", "III");
    sandbox.main.change("ten", "10");
    me.git(&["merge", "-q", "main"]);
    me.edit(FILE, "10", "zehn");
    assert_eq!(ana.sees(FILE), ["main conflicts: Lines 2..3", "me changed 9..10"]);
}

#[test]
fn a_squashed_change_to_a_file_that_the_trunk_then_deleted_conflicts_once_the_lane_goes_on() {
    let (sandbox, me, _ana) = pair();
    me.change("three", "3");
    squash(&sandbox.main, "me");
    sandbox.main.git(&["rm", "-q", FILE]);
    sandbox.main.commit("Delete it");
    assert_eq!(me.sees(FILE), ["main changed 0..12"]);
    me.write("other", "other\n");
    me.commit("Go on");
    assert_eq!(me.sees(FILE), ["main conflicts: DeletedByThem 0..0"]);
    assert!(me.merge("me", "main").1.contains(FILE));
}

#[test]
fn deleting_a_file_whose_change_was_squashed_conflicts_with_the_trunk() {
    let (sandbox, me, _ana) = pair();
    me.change("three", "3");
    squash(&sandbox.main, "me");
    me.git(&["rm", "-q", FILE]);
    me.commit("Delete it");
    assert_eq!(me.sees(FILE), ["main conflicts: DeletedByMe 0..0"]);
    assert!(me.merge("me", "main").1.contains(FILE));
}
