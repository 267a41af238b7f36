//! Trunks that are missing, `develop`, old branches and old fetches.

use std::time::{Duration, SystemTime};

use super::{findings, said};
use crate::states::clone_with;
use crate::*;

/// `ana` and `main` have changed one line in different ways.
fn diverged() -> Sandbox {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    sandbox.worktree("ana").change("three", "3");
    sandbox.main.change("three", "III");
    sandbox
}

/// `check`, `status` and `doctor` all refuse, and the command that `check` names makes the conflict appear.
#[track_caller]
fn assert_is_mended_by_its_fetch(clone: &Worktree) {
    for command in ["status", "doctor"] {
        let run = clone.elbow(&[command]);
        assert!(run.code == 2 && said(&run).contains("git fetch"), "{run:?}");
    }
    let run = clone.elbow(&["check"]);
    let message = said(&run);
    let fetch = message.split('`').find(|part| part.starts_with("git fetch"));
    assert!(run.code == 2 && fetch.is_some(), "{run:?}");
    assert!(clone.command("sh").args(["-c", fetch.unwrap()]).output().unwrap().status.success());
    assert_eq!(findings(clone, 1), ["warning will-conflict origin/main"]);
    assert_eq!(clone.elbow(&["doctor"]).code, 0);
}

#[test]
fn a_clone_that_cannot_reach_the_trunk_says_which_fetch_mends_it() {
    for options in [&["--depth=1"][..], &["--single-branch"], &["--depth=1", "--no-single-branch"]] {
        let sandbox = diverged();
        assert_is_mended_by_its_fetch(&clone_with(&sandbox, &[options, &["-b", "ana"]].concat()));
    }
}

#[test]
fn so_does_a_ci_checkout_of_one_commit() {
    for checkout in [&["--detach"][..], &["-B", "ana"]] {
        let sandbox = diverged();
        sandbox.main.git(&["init", "-q", "../job"]);
        let job = sandbox.folder("job");
        job.git(&["remote", "add", "origin", &format!("file://{}", sandbox.main.root.display())]);
        job.git(&["fetch", "-q", "--depth=1", "origin", "+ana:refs/remotes/origin/ana"]);
        job.git(&[&["checkout", "-q"], checkout, &["origin/ana"]].concat());
        assert_is_mended_by_its_fetch(&job);
    }
}

#[test]
fn so_does_a_clone_that_lacks_the_trunk_which_the_settings_name() {
    let sandbox = diverged();
    let clone = clone_with(&sandbox, &["--single-branch", "-b", "ana"]);
    clone.write(".elbow.toml", "trunk = \"main\"\n");
    assert_is_mended_by_its_fetch(&clone);
}

#[test]
fn doctor_fails_in_a_partial_clone_where_a_check_does() {
    let sandbox = diverged();
    let clone = clone_with(&sandbox, &["--filter=blob:none"]);
    let calm = clone.elbow(&["doctor"]);
    assert!(calm.code == 0 && calm.stdout.contains("partial clone"), "{calm:?}");
    clone.edit(FILE, "ten", "10");
    assert_eq!(["check", "doctor"].map(|command| clone.elbow(&[command]).code), [2, 2]);
    assert!(said(&clone.elbow(&["doctor"])).contains("git fetch --refetch --no-filter origin"));
    clone.git(&["fetch", "-q", "--refetch", "--no-filter", "origin"]);
    assert_eq!(["check", "doctor"].map(|command| clone.elbow(&[command]).code), [0, 0]);
}

#[test]
fn a_single_branch_clone_of_the_trunk_is_checked_and_says_what_it_lacks() {
    let sandbox = diverged();
    let clone = clone_with(&sandbox, &["--depth=1"]);
    clone.edit(FILE, "ten", "10");
    assert_eq!(findings(&clone, 0), NOTHING);
    for command in ["check", "status"] {
        let said = clone.elbow(&[command]).stdout;
        assert!(said.contains("does not fetch every branch") && !said.contains("All clear"), "{said}");
    }
}

#[test]
fn a_trunk_with_an_unusual_name_is_trusted_where_its_history_began() {
    let (sandbox, me, _ana) = pair();
    sandbox.main.git(&["branch", "-m", "main", "dev"]);
    sandbox.main.git(&["init", "-q", "--bare", "../forge"]);
    sandbox.main.git(&["remote", "add", "origin", "../forge"]);
    sandbox.main.git(&["push", "-q", "origin", "dev"]);
    me.edit(FILE, "ten", "10");
    assert_eq!((findings(&me, 0), &*me.snapshot().me.trunk), (vec![], "origin/dev"));
    sandbox.main.git(&["switch", "-q", "--detach"]);
    assert!(said(&me.elbow(&["check"])).contains("there is no trunk"));
}

#[test]
fn develop_is_the_trunk_of_the_lanes_that_fork_from_it_also_after_a_release() {
    let (sandbox, hotfix, _ana) = pair();
    let develop = sandbox.worktree("develop");
    let from_develop = |name: &str, start: &str| {
        develop.git(&["worktree", "add", "-q", "-b", name, &format!("../{name}"), start]);
        sandbox.folder(name)
    };
    let early = from_develop("early", "develop");
    develop.change("one", "1");
    let released = from_develop("released", &develop.git(&["rev-parse", "HEAD"]));
    sandbox.main.git(&["merge", "-q", "--no-ff", "develop"]);
    develop.change("three", "3");
    let late = from_develop("late", "develop");
    let trunks = [&hotfix, &early, &released, &late].map(|it| it.snapshot().me.trunk.clone());
    assert_eq!(trunks, ["main", "develop", "develop", "develop"]);
    released.edit(FILE, "three", "III");
    assert_eq!(findings(&released, 1), ["warning will-conflict develop"]);
}

#[test]
fn a_release_branch_stays_the_trunk_of_its_fixes_after_it_is_merged_into_the_default_branch() {
    let (sandbox, early, _ana) = pair();
    let stable = sandbox.worktree("stable");
    stable.git(&["branch", "first-fix", "stable"]);
    stable.change("one", "1");
    stable.git(&["worktree", "add", "-q", "-b", "fix", "../fix", &stable.git(&["rev-parse", "HEAD"])]);
    sandbox.main.change("six", "6");
    sandbox.main.git(&["merge", "-q", "--no-edit", "stable"]);
    let fix = sandbox.folder("fix");
    fix.change("six", "VI");
    assert_eq!(findings(&fix, 0), NOTHING);
    stable.change("six", "sechs");
    assert_eq!(findings(&fix, 1), ["warning will-conflict stable"]);
    assert_eq!(clone_with(&sandbox, &["-b", "fix"]).snapshot().me.trunk, "origin/stable");
    assert_eq!(early.snapshot().me.trunk, "main");
    early.git(&["switch", "-q", "first-fix"]);
    assert_eq!(early.snapshot().me.trunk, "stable");
}

#[test]
fn a_fetched_branch_that_may_land_on_either_trunk_is_compared_with_both() {
    let (sandbox, _me, ana) = pair();
    ana.change("three", "3");
    sandbox.worktree("develop").change("one", "1");
    let clone = clone_with(&sandbox, &[]);
    for trunk in ["main", "develop"] {
        clone.git(&["switch", "-qfc", &format!("on-{trunk}"), &format!("origin/{trunk}")]);
        clone.edit(FILE, "three", "III");
        assert_eq!(findings(&clone, 1), ["warning will-conflict origin/ana"]);
    }
}

#[test]
fn an_old_branch_only_informs_and_a_very_old_one_is_counted() {
    let (sandbox, me, ana) = pair();
    me.edit(FILE, "three", "III");
    for (branch, days) in [("ancient", 91), ("old", 15)] {
        ana.git(&["switch", "-qc", branch, "main"]);
        ana.edit(FILE, "three", "3");
        let date = format!("{} +0000", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - days * 86_400);
        let mut commit = ana.command("git");
        commit
            .args(["commit", "-qam", branch])
            .env("GIT_COMMITTER_DATE", &date)
            .env("GIT_AUTHOR_DATE", &date);
        assert!(commit.status().unwrap().success());
    }
    ana.git(&["switch", "-q", "ana"]);
    assert_eq!(findings(&me, 0), ["information will-conflict old"]);
    assert_eq!(me.json(0, &["status"])["leftOutForAge"], 1);
    assert!(me.elbow(&["status"]).stdout.contains("1 branch left out for age"));
    assert!(me.elbow(&["check"]).stdout.contains("Left out for age: 1 branch."));

    // The old branch had the change first, and must not hide a live lane that has it too.
    ana.edit(FILE, "three", "3");
    assert_eq!(findings(&me, 1), ["warning will-conflict ana"]);
    ana.git(&["checkout", "-q", "."]);
    sandbox.folder("me").write(".elbow.toml", "branch-days = 100\n");
    assert_eq!(me.json(0, &["status"])["leftOutForAge"], 0);
    assert!(findings(&me, 1)[0].starts_with("warning will-conflict"));
}

#[test]
fn only_a_fetch_that_brought_the_trunk_counts_as_the_last() {
    let (sandbox, _me, _ana) = pair();
    let ten_days_ago = (SystemTime::UNIX_EPOCH.elapsed().unwrap() - Duration::from_hours(241)).as_secs();
    let (clone, mut git) = (sandbox.folder("clone"), sandbox.main.command("git"));
    git.args(["clone", "-q", ".", "../clone"]).env("GIT_COMMITTER_DATE", format!("{ten_days_ago} +0000"));
    assert!(git.status().unwrap().success());
    clone.edit(FILE, "ten", "10");
    let says_its_age = || clone.elbow(&["check"]).stdout.contains("The last fetch was 10 d");
    assert!(says_its_age());
    assert!(!clone.try_git(&["fetch", "../nowhere"]) && says_its_age());
    assert!(clone.try_git(&["fetch", "origin", "ana"]) && says_its_age());
    assert!(clone.try_git(&["fetch"]) && !clone.elbow(&["check"]).stdout.contains("fetch"));
}

/// Runs git with a clock that is ahead, since a reflog tells only whole seconds apart.
fn git_later(worktree: &Worktree, seconds: u64, args: &[&str]) {
    let date = format!("{} +0000", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds);
    assert!(worktree.command("git").args(args).env("GIT_COMMITTER_DATE", date).status().unwrap().success());
}

#[test]
fn a_branch_created_from_head_belongs_to_the_trunk_that_was_checked_out() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let main = &sandbox.main;
    git_later(main, 10, &["worktree", "add", "-q", "../hotfix", "-b", "hotfix"]);
    git_later(main, 20, &["switch", "-qc", "develop"]);
    git_later(main, 30, &["worktree", "add", "-q", "../f", "-b", "f"]);
    let (feature, hotfix) = (sandbox.folder("f"), sandbox.folder("hotfix"));
    feature.change("three", "III");
    hotfix.change("three", "drei");
    main.edit(FILE, "three", "3");
    git_later(main, 40, &["commit", "-qam", "Make three 3"]);
    assert_eq!(findings(&feature, 1), ["warning will-conflict develop"]);
    assert_eq!(findings(&hotfix, 0), NOTHING);
    assert_eq!(lane(&main.snapshot(), "hotfix").trunk, "main");
}

#[test]
fn a_worktree_that_may_land_on_either_trunk_is_unchecked_where_that_matters() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let (develop, feature) = (sandbox.worktree("develop"), sandbox.folder("f"));
    git_later(&develop, 10, &["worktree", "add", "-q", "../f", "-b", "f"]);
    feature.change("three", "III");
    assert_eq!(findings(&feature, 0), NOTHING);
    develop.edit(FILE, "three", "3");
    assert_eq!(feature.elbow(&["check"]).code, 2);
    git_later(&develop, 20, &["commit", "-qam", "Make three 3"]);
    let run = feature.elbow(&["check"]);
    assert!(run.code == 2 && said(&run).contains("git branch -u develop"), "{run:?}");
    assert_eq!(clone_with(&sandbox, &[]).elbow(&["check", "--lane", "origin/f"]).code, 2);
    feature.git(&["branch", "-qu", "develop"]);
    assert_eq!(findings(&feature, 1), ["warning will-conflict develop"]);
    feature.git(&["branch", "-qu", "main"]);
    assert_eq!(findings(&feature, 0), NOTHING);
}

#[test]
fn an_old_copy_of_the_trunk_is_not_counted_and_the_trunk_has_a_status() {
    let sandbox = Sandbox::new(&[(FILE, WORDS)]);
    let mut amend = sandbox.main.command("git");
    amend.args(["commit", "-q", "--amend", "--no-edit"]).env("GIT_COMMITTER_DATE", "1500000000 +0000");
    assert!(amend.status().unwrap().success());
    let clone = clone_with(&sandbox, &[]);
    clone.git(&["switch", "-qc", "m"]);
    assert_eq!(clone.json(0, &["status"])["leftOutForAge"], 0);
    sandbox.main.change("one", "1");
    clone.git(&["fetch", "-q"]);
    assert_eq!(clone.json(0, &["status"])["leftOutForAge"], 0);
    assert!(
        clone.elbow(&["status", "origin/main"]).stdout.contains("No collisions to show for origin/main.")
    );
}
