//! Pull requests and merge requests as lanes.

use elbow::model::forge::Forge;

use crate::stand_in::{Mood, Request};
use crate::support::Run;
use crate::{NONE, Project, conflicts};

fn a_forks_request_among_150_warns_until_it_is_closed(forge: Forge) {
    let project = Project::new(forge);
    let me = project.my_clone();
    // The oldest, so that it is on the last page.
    let tip = project.push_conflict(&[&project.request_ref(1)]);
    project.api.open(Request::new(1, "Double \"the\" total\u{1b}[2J", "main", &tip).in_fork());
    let mut commits = String::new();
    for number in 2..=150 {
        let (name, start) =
            (project.request_ref(number), "committer bo <bo@example.com> now\ndata 3\nwip\nfrom main");
        commits += &format!("commit {name}\n{start}\nM 644 inline note{number}.txt\ndata 1\nx\n");
    }
    project.origin.write("commits", commits);
    let commits = std::fs::File::open(project.origin.root.join("commits")).unwrap();
    let mut import = project.origin.command("git");
    assert!(
        import
            .args(["fast-import", "--quiet", "--date-format=now"])
            .stdin(commits)
            .status()
            .unwrap()
            .success()
    );
    for line in project.origin.git(&["for-each-ref", "--format=%(refname) %(objectname)"]).lines() {
        let (name, tip) = line.split_once(' ').unwrap();
        if let Some((_, number @ 2..)) = Forge::request_of_ref(name) {
            project.api.open(Request::new(number, "A note", &format!("note{number}"), tip));
        }
    }

    let fetched = project.fetch(&me);
    assert_eq!(
        (fetched.code, &*fetched.stdout),
        (0, "Fetched origin, with 150 open requests.\n"),
        "{fetched:?}"
    );
    let lane = format!("{}/1", forge.ref_folder());
    assert_eq!(conflicts(&me), [format!("warning {lane}")]);
    let check = me.elbow(&["check"]).stdout;
    assert!(
        check.contains(&format!("{} Double 'the' total", forge.label(1))) && !check.contains('\u{1b}'),
        "{check}"
    );
    assert!(check.contains("150 other lanes"), "{check}");
    assert!(me.elbow(&["diff", &lane]).stdout.contains("sum(items) * 2"));

    project.api.close(1);
    assert_eq!(project.fetch(&me).code, 0);
    assert_eq!(conflicts(&me), NONE);
    assert_eq!(me.git(&["for-each-ref", &format!("refs/elbow/{lane}/")]), "");
}

#[test]
fn gh_brings_150_requests() {
    a_forks_request_among_150_warns_until_it_is_closed(Forge::GitHub);
}

#[test]
fn glab_brings_150_requests() {
    a_forks_request_among_150_warns_until_it_is_closed(Forge::GitLab);
}

#[test]
fn a_request_describes_its_branch_and_closing_it_ends_the_branchs_lane() {
    let project = Project::new(Forge::GitHub);
    let tip = project.push_conflict(&["refs/heads/double", "refs/pull/7/head"]);
    project.api.open(Request::new(7, "Double the total", "double", &tip));
    let me = project.my_clone();
    // With GH_HOST, the host is known, and Elbow names the project to gh.
    let fetch =
        || project.command(&me, "elbow").arg("fetch").env("GH_HOST", project.host()).output().unwrap().status;
    assert!(fetch().success());
    assert_eq!(conflicts(&me), ["warning origin/double"]);
    let check = me.elbow(&["check"]).stdout;
    assert!(check.contains("#7 Double the total") && check.contains("acme/shop/pull/7"), "{check}");
    let status = me.json(0, &["status"]);
    let lane =
        status["lanes"].as_array().unwrap().iter().find(|lane| lane["name"] == "origin/double").unwrap();
    assert_eq!((&lane["request"]["number"], &lane["request"]["base"]), (&7.into(), &"main".into()));

    me.git(&["fetch", "-q", "origin", "refs/pull/7/head:refs/pull/7/head"]);
    project.api.close(7);
    assert!(fetch().success());
    assert_eq!(conflicts(&me), NONE);
    project.push(&["refs/heads/double"], |main| main.edit("cart.py", "sum(items)", "sum(items) * 3"));
    assert!(fetch().success());
    assert_eq!(conflicts(&me), ["warning origin/double"]);
}

#[test]
fn the_branch_of_a_request_that_was_never_seen_open_is_no_lane() {
    for forge in Forge::ALL {
        let project = Project::new(forge);
        let branches = [("dropped", "closed", 1), ("squashed", "merged", 2), ("renamed", "closed", 3)];
        for (branch, state, number) in branches {
            let (head, request) = (format!("refs/heads/{branch}"), project.request_ref(number));
            let tip =
                project.push(&[&head, &request], |main| main.edit("cart.py", "sum(", &format!("{branch}(")));
            let branch = branch.replace("renamed", "old-name");
            project.api.open(Request { state, ..Request::new(number, "Over", &branch, &tip) });
        }
        // These fill the first page.
        for number in 4..=110 {
            project.api.open(Request { state: "closed", ..Request::new(number, "Over", "gone", "") });
        }
        let me = project.my_clone();
        let fetched = project.fetch(&me);
        assert_eq!(fetched.code, 0, "{fetched:?}");
        assert_eq!(conflicts(&me), ["warning origin/renamed"]);
    }
}

#[test]
fn a_request_whose_commits_are_not_on_the_remote_is_named() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    let tip = project.push(&["refs/pull/1/head"], |main| main.write("other.txt", "x"));
    project.api.open(Request::new(1, "Other", "other", &tip).in_fork());
    project.api.open(Request::new(2, "Late", "late", &project.push_conflict(&[])).in_fork());
    project.fetch(&me);
    let check = me.elbow(&["check"]).stdout;
    assert!(check.contains("pull/2, the commits could not be fetched"), "{check}");
    project.sandbox.main.git(&["push", "-q", "origin", "HEAD:refs/pull/2/head"]);
    project.fetch(&me);
    assert_eq!(conflicts(&me), ["warning pull/2"]);
}

#[test]
fn my_own_request_is_part_of_my_lane_even_after_an_amendment() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    me.git(&["push", "-q", "origin", "HEAD:refs/pull/3/head"]);
    project.api.open(Request::new(3, "Add a fee", "mine", &me.git(&["rev-parse", "HEAD"])).in_fork());
    me.edit("cart.py", "+ 1", "+ 2");
    me.git(&["commit", "-q", "-a", "--amend", "--no-edit"]);
    assert_eq!(project.fetch(&me).code, 0);
    assert!(me.elbow(&["check"]).stdout.contains("no other lane"));

    // A stranger's fork may have a branch of the same name.
    let tip = project.push_conflict(&["refs/pull/4/head"]);
    project.api.open(Request::new(4, "Double the total", "mine", &tip).in_fork());
    project.fetch(&me);
    assert_eq!(conflicts(&me), ["warning pull/4"]);
}

#[test]
fn a_request_against_a_release_branch_is_not_compared_with_work_on_main() {
    let project = Project::new(Forge::GitHub);
    project.origin.git(&["branch", "release/1", "main"]);
    let me = project.my_clone();
    let tip = project.push_conflict(&["refs/pull/1/head"]);
    project
        .api
        .open(Request { base: "release/1".into(), ..Request::new(1, "Backport", "a", &tip).in_fork() });
    let tip =
        project.push(&["refs/heads/b", "refs/pull/2/head"], |main| main.edit("cart.py", "sum(", "max("));
    project.api.open(Request { base: "release/1".into(), ..Request::new(2, "Backport", "b", &tip) });
    assert_eq!(project.fetch(&me).code, 0);
    assert_eq!(conflicts(&me), NONE);
}

#[test]
fn a_request_that_is_old_or_of_unknown_state_only_informs() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    project.push_conflict(&["refs/merge-requests/9/head"]);
    me.git(&["fetch", "-q", "origin", "+refs/merge-requests/*/head:refs/merge-requests/*/head"]);
    assert_eq!(conflicts(&me), ["information merge-requests/9"]);
    for repository in [&me, &project.origin] {
        repository.git(&["update-ref", "-d", "refs/merge-requests/9/head"]);
    }

    let main = &project.sandbox.main;
    let mut amend = main.command("git");
    amend.args(["commit", "-q", "--amend", "--no-edit"]).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    assert!(amend.status().unwrap().success());
    main.git(&["push", "-q", "origin", "HEAD:refs/pull/2/head"]);
    project.api.open(Request::new(2, "Forgotten", "old", &main.git(&["rev-parse", "HEAD"])).in_fork());
    project.fetch(&me);
    assert_eq!(conflicts(&me), ["information pull/2"]);
}

#[test]
fn a_gh_that_cannot_answer_gives_one_notice_which_an_all_clear_repeats() {
    let project = Project::new(Forge::GitHub);
    let me = project.my_clone();
    let tip = project.push(&["refs/pull/1/head"], |main| main.write("other.txt", "x"));
    project.api.open(Request::new(1, "Other", "other", &tip).in_fork());
    assert_eq!(project.fetch(&me).code, 0);

    let assert_notice = |fetched: Run, cause: &str| {
        assert_eq!((fetched.code, fetched.stdout.matches("warning:").count()), (2, 1), "{fetched:?}");
        assert!(fetched.stdout.contains(cause), "{fetched:?}");
        let check = me.elbow(&["check"]);
        assert_eq!((check.code, check.stdout.matches(cause).count()), (0, 1), "{check:?}");
        assert!(check.stdout.contains("1 other lane"), "the last list still counts: {check:?}");
    };
    project.api.state.lock().mood = Mood::RateLimits;
    assert_notice(project.fetch(&me), "API rate limit exceeded");
    project.api.state.lock().mood = Mood::Hangs;
    let hung = project.command(&me, "elbow").args(["fetch", "--timeout", "1s"]).output().unwrap();
    assert_notice(hung.into(), "gh gave no answer in 1 s");
    project.sandbox.folder("home").write(".config/gh/hosts.yml", "");
    assert_notice(project.fetch(&me), "gh auth login");

    project.push_conflict(&["refs/pull/2/head"]);
    project.fetch(&me);
    assert_eq!(conflicts(&me), ["information pull/2"]);
    project.log_in();
    project.api.state.lock().mood = Mood::Answers;
    assert_eq!(project.fetch(&me).code, 0);
    let check = me.elbow(&["check"]).stdout;
    assert!(check.starts_with("All clear") && !check.contains("gh"), "{check}");
}

#[test]
fn the_hints_lead_from_a_client_that_is_logged_out_to_a_list() {
    for forge in Forge::ALL {
        let project = Project::new(forge);
        let me = project.my_clone();
        let tip = project.push_conflict(&[&project.request_ref(1)]);
        project.api.open(Request::new(1, "Double the total", "double", &tip).in_fork());
        let home = project.sandbox.folder("home");
        home.write(".config/gh/hosts.yml", "");
        home.write(".config/glab-cli/config.yml", "hosts: {}\n");
        let fetched = project.fetch(&me);
        let hint = fetched.stdout.lines().find(|line| line.starts_with("hint:")).unwrap();
        let [status, login, fetch] = hint.split('`').skip(1).step_by(2).collect::<Vec<_>>()[..] else {
            panic!("{fetched:?}")
        };
        let run = |line: &str| Run::from(project.command(&me, "sh").args(["-c", line]).output().unwrap());
        assert_ne!(run(status).code, 0);
        // These options answer what the client would ask at a terminal.
        let answers = match forge {
            Forge::GitHub => "--with-token --insecure-storage".to_owned(),
            Forge::GitLab => format!("--stdin --api-protocol http --api-host {}", project.api.address),
        };
        for line in [&format!("echo dummy | {login} {answers}"), status, fetch] {
            let ran = run(line);
            assert_eq!(ran.code, 0, "{line}: {ran:?}");
        }
        assert_eq!(conflicts(&me), [format!("warning {}/1", forge.ref_folder())]);
    }
}
