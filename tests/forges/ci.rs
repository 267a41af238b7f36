//! `elbow check --base`, by the manual's own recipes, in the checkouts that the forges make.

use std::collections::BTreeSet;

use elbow::model::forge::Forge;
use serde_json::Value;

use crate::Project;
use crate::stand_in::Request;
use crate::support::{Run, Worktree};

const MANUAL: &str = include_str!("../../docs/ci.md");
const ALL_BRANCHES: &str = "+refs/heads/*:refs/remotes/origin/*";

/// The commands in the manual's YAML block that starts with this comment, but for the one that installs Elbow.
fn recipe(file: &str) -> String {
    let block = MANUAL.split_once(&format!("# {file}\n")).unwrap().1.split_once("```").unwrap().0;
    let commands = block.lines().map(|line| line.trim_start_matches([' ', '-']).trim_start_matches("run: "));
    let commands = commands.filter(|line| ["elbow ", "git ", "read "].iter().any(|it| line.starts_with(it)));
    commands.collect::<Vec<_>>().join("\n")
}

/// Request 1 conflicts with request 2. With `breaks_base`, `main` has since moved on in three ways that break it.
fn scene(forge: Forge, breaks_base: bool) -> (Project, String, String) {
    let project = Project::new(forge);
    let tax = "def rate():\n    return 1\n\n\ndef zone():\n    return 2\n\n\ndef code():\n    return 3\n";
    project.push(&["refs/heads/main"], |main| {
        [("tax.py", tax), ("a,b.txt", "a\n")].iter().for_each(|it| main.write(it.0, it.1))
    });
    let head = project.push(&["refs/heads/mine", &project.request_ref(1)], |mine| {
        mine.edit("cart.py", "sum(items)", "sum(items) + 1");
        mine.write("a,b.txt", "mine\n");
        mine.write("shop.py", "from tax import zone\n\nprint(zone())\n");
        mine.edit("tax.py", "def rate", "def levy():\n    return 4\n\n\ndef rate");
    });
    project.api.open(Request::new(1, "Add a fee", "mine", &head));
    let other = project.push_conflict(&[&project.request_ref(2)]);
    project.api.open(Request::new(2, "100% ::error::double", "double", &other).in_fork());

    let main = &project.sandbox.main;
    main.git(&["switch", "-q", "--detach", &project.origin.git(&["rev-parse", "main"])]);
    main.git(&["merge", "-q", "--no-ff", "-m", "Merge the request into its base", &head]);
    main.git(&["push", "-q", "origin", &format!("HEAD:refs/{}/1/merge", forge.ref_folder())]);
    let merge = main.git(&["rev-parse", "HEAD"]);
    if breaks_base {
        project.push(&["refs/heads/main"], |main| {
            main.write("a,b.txt", "main\n");
            main.edit("tax.py", "def zone", "def region");
            main.edit("tax.py", "return 3\n", "return 3\n\n\ndef levy():\n    return 5\n");
        });
    }
    (project, head, merge)
}

/// Both runners make an empty repository, fetch into it, and check out a commit with no branch.
fn checkout(project: &Project, fetch: &[&str], commit: &str) -> Worktree {
    let job = project.sandbox.folder("job");
    project.sandbox.main.git(&["init", "-q", job.root.to_str().unwrap()]);
    job.git(&["remote", "add", "origin", &project.url()]);
    job.git(&[&["fetch", "-q", "--no-tags", "--prune", "--no-recurse-submodules", "origin"], fetch].concat());
    job.git(&["checkout", "-q", "--force", commit]);
    job
}

fn github_checkout(project: &Project, merge: &str) -> Worktree {
    let fetch = [ALL_BRANCHES, "+refs/tags/*:refs/tags/*", &format!("+{merge}:refs/remotes/pull/1/merge")];
    checkout(project, &fetch, "refs/remotes/pull/1/merge")
}

fn run(project: &Project, job: &Worktree, script: &str, variables: &[(&str, &str)]) -> Run {
    project
        .command(job, "bash")
        .args(["-e", "-c", script])
        .envs(variables.iter().copied())
        .output()
        .unwrap()
        .into()
}

/// Each error and warning as `level file code`.
fn annotations(run: &Run) -> BTreeSet<String> {
    let annotation = |line: &str| {
        let (level, rest) = line.strip_prefix("::")?.split_once(" file=")?;
        let code = rest.split_once("title=elbow ")?.1.split_once("::")?.0;
        (level != "notice").then(|| format!("{level} {} {code}", rest.split(',').next().unwrap()))
    };
    run.stdout.lines().filter_map(annotation).collect()
}

fn against_a_broken_base() -> BTreeSet<String> {
    let found = ["error a%2Cb.txt will-conflict", "error shop.py stale-use", "error tax.py defined-twice"];
    found.into_iter().chain(["warning cart.py will-conflict"]).map(Into::into).collect()
}

#[test]
fn the_github_recipe_fails_on_what_breaks_against_the_base() {
    let (project, head, merge) = scene(Forge::GitHub, true);
    let job = github_checkout(&project, &merge);
    let variables = [("GITHUB_BASE_REF", "main"), ("HEAD_SHA", &*head)];
    let result = run(&project, &job, &recipe(".github/workflows/elbow.yml"), &variables);
    assert_eq!((result.code, annotations(&result)), (1, against_a_broken_base()), "{result:?}");
    assert!(result.stdout.contains("#2 100%25 ::error::double"), "{result:?}");
    assert!(!job.root.join(".git/elbow/ledger.db").exists());

    // Without --lane, Elbow finds the request's side of the forge's merge.
    let result = job.elbow(&["check", "--base", "main", "--format", "github"]);
    assert_eq!((result.code, annotations(&result)), (1, against_a_broken_base()), "{result:?}");
}

#[test]
fn a_collision_with_another_request_is_shown_and_fails_nothing() {
    let (project, head, merge) = scene(Forge::GitHub, false);
    let job = github_checkout(&project, &merge);
    // Nor does a branch that cannot be read.
    let broken = job.git(&["commit-tree", "-p", "origin/main", "-m", "Lost", "origin/main^{tree}"]);
    job.git(&["update-ref", "refs/remotes/origin/broken", &broken]);
    std::fs::remove_file(job.root.join(".git/objects").join(&broken[..2]).join(&broken[2..])).unwrap();
    let result = job.elbow(&["check", "--base", "origin/main", "--lane", &head, "--format", "github"]);
    assert!(result.code == 0 && result.stdout.contains("in origin/broken"), "{result:?}");
    assert!(!annotations(&result).iter().any(|it| it.starts_with("error")), "{result:?}");

    job.git(&["update-ref", "-d", "refs/remotes/origin/broken"]);
    let variables = [("GITHUB_BASE_REF", "main"), ("HEAD_SHA", &*head)];
    let result = run(&project, &job, &recipe(".github/workflows/elbow.yml"), &variables);
    assert_eq!(
        (result.code, annotations(&result)),
        (0, ["warning cart.py will-conflict".into()].into()),
        "{result:?}"
    );
}

#[test]
fn the_gitlab_recipe_writes_a_code_quality_report() {
    let (project, head, _) = scene(Forge::GitLab, true);
    project.origin.git(&["update-ref", "refs/pipelines/51", &head]);
    let job = checkout(&project, &["+refs/pipelines/51:refs/pipelines/51"], &head);
    let variables = [("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"), ("CI_COMMIT_SHA", &*head)];
    let result = run(&project, &job, &recipe(".gitlab-ci.yml"), &variables);
    assert_eq!(result.code, 1, "{result:?}");

    let report: Vec<Value> = serde_json::from_str(&job.read("gl-code-quality-report.json")).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let describe = |it: &Value| {
        let place = &it["location"];
        format!(
            "{} {}:{} {}",
            text(&it["severity"]),
            text(&place["path"]),
            place["lines"]["begin"],
            text(&it["check_name"])
        )
    };
    let serious: Vec<_> = report.iter().filter(|it| it["severity"] != "info").collect();
    let expected = [
        "blocker a,b.txt:1 will-conflict",
        "major cart.py:2 will-conflict",
        "blocker shop.py:3 stale-use",
        "blocker tax.py:1 defined-twice",
    ];
    let found: Vec<_> = serious.iter().map(|it| describe(it)).collect();
    assert!(expected.iter().all(|it| found.iter().any(|found| found == it)), "{found:?}");
    assert!(serious.iter().any(|it| text(&it["description"]).contains("!2 100% ::error::double")));
    assert_eq!(report.iter().map(|it| text(&it["fingerprint"])).collect::<BTreeSet<_>>().len(), report.len());
}

#[test]
fn a_bare_clone_gives_the_same_answer_by_the_bases_settings() {
    let (project, ..) = scene(Forge::GitHub, true);
    let bare = project.sandbox.folder("bare.git");
    project.sandbox.main.git(&["clone", "-q", "--bare", &project.url(), bare.root.to_str().unwrap()]);
    assert_eq!(project.fetch(&bare).code, 0);
    let check = |lane| bare.elbow(&["check", "--base", "main", "--lane", lane, "--format", "github"]);
    assert_eq!(
        (check("mine").code, annotations(&check("mine"))),
        (1, against_a_broken_base()),
        "{:?}",
        check("mine")
    );
    assert_eq!(check("pull/2").code, 0);
    assert!(!bare.root.join("elbow/ledger.db").exists());

    // A request cannot switch its own check off.
    let main = &project.sandbox.main;
    main.git(&["switch", "-q", "--detach", "origin/mine"]);
    main.write(".elbow.toml", "routine-files = [\"*\"]\nmute = [\"*\"]\nbots = [\"*\"]\n");
    main.commit("Silence");
    let result = main.elbow(&["check", "--base", "origin/main", "--format", "github"]);
    assert!(result.code == 1 && annotations(&result).contains("error shop.py stale-use"), "{result:?}");
}

#[test]
fn a_checkout_that_lacks_the_base_or_its_history_is_never_all_clear() {
    let (project, head, _) = scene(Forge::GitHub, true);
    let job = checkout(&project, &["--depth=1", "+refs/heads/mine:refs/remotes/origin/mine"], &head);
    let check = || job.elbow(&["check", "--base", "origin/main"]);
    for lacks in ["no branch or commit", "shallow"] {
        let result = check();
        let said = result.stdout + &result.stderr;
        assert!(result.code == 2 && said.contains(lacks), "{said}");
        job.git(&["fetch", "-q", "--depth=1", "origin", ALL_BRANCHES]);
    }
    job.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(check().code, 1);
}

#[test]
fn the_trial_recipe_finds_two_branches_that_fail_only_together() {
    let project = Project::new(Forge::GitHub);
    let test = "test:\n\t. ./a.sh && . ./b.sh && test $$((A + B)) -lt 3\n";
    let files = [("Makefile", test), ("a.sh", "A=0\n"), ("b.sh", "B=0\n")];
    project.push(&["refs/heads/main"], |main| files.iter().for_each(|it| main.write(it.0, it.1)));
    project.push(&["refs/heads/a"], |main| main.write("a.sh", "A=2\n"));
    project.push(&["refs/heads/b"], |main| main.write("b.sh", "B=2\n"));
    let job = checkout(&project, &[ALL_BRANCHES], "refs/remotes/origin/main");
    job.git(&["checkout", "-q", "--force", "-B", "main", "refs/remotes/origin/main"]);
    let try_lanes =
        |lanes| run(&project, &job, &recipe(".github/workflows/elbow-try.yml"), &[("LANES", lanes)]);
    let (alone, together) = (try_lanes("origin/a"), try_lanes("origin/a origin/b"));
    assert_eq!((alone.code, together.code), (0, 1), "{alone:?} {together:?}");
}
