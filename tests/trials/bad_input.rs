//! Commands that cannot start, do not end or say too much, and trials that are cut off.

use std::process::Stdio;

use super::support::eventually;
use super::*;

/// Starts a child that outlives the shell, and notes its process id.
const LEAVE_CHILD: &str = r#"sleep 600 & echo $! > "$HOME/child.tmp"; mv "$HOME/child.tmp" "$HOME/child""#;

fn wait_for_the_child_to_end(project: &Project) {
    let id = fs::read_to_string(project.home("child")).unwrap();
    eventually(|| {
        let state = project.main().command("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap();
        matches!(state.stdout.trim_ascii().first(), None | Some(b'Z'))
    });
}

#[test]
fn each_mistake_is_named_and_the_next_trial_works() {
    let project = Project::new(&[]);
    let a = project.lane("alpha");
    for (arguments, cause) in [
        (&["--", "no-such-program", "test"][..], "`no-such-program test` did not start"),
        (&["--", "no-such-program test"], "not found"),
        (&["--", ""], "is empty"),
        (&["alpah", "--", "true"], "there is no lane `alpah`"),
        (&["--save"], "required arguments"),
        (&["--", "yes"], "was stopped after it printed 256 MiB"),
        (&["--", "echo 'cc: No space left on device'; false"], "found the disk full"),
    ] {
        assert_has(&attempt(&a, 2, arguments)["error"]["message"], cause);
    }
    let folder = PathBuf::from(trial(&a, 0, &[])["folder"].as_str().unwrap());
    fs::write(folder.join(".git/index"), "damaged").unwrap();
    fs::write(folder.join(".git/index.lock"), "").unwrap();
    trial(&a, 0, &["--again"]);
}

#[test]
fn a_command_leaves_no_process_whether_it_ends_or_hangs() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    attempt(&a, 0, &["--", LEAVE_CHILD]);
    wait_for_the_child_to_end(&project);
    let hangs = format!("trap '' TERM; {LEAVE_CHILD}; echo stuck; wait");
    let stopped = attempt(&a, 2, &["--timeout", "2s", "--", &hangs]);
    assert_has(&stopped["error"]["message"], "was stopped after 2 s on a: \"stuck\"");
    wait_for_the_child_to_end(&project);
}

#[test]
fn a_second_trial_waits_and_goes_on_when_the_first_is_killed() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    let hangs = format!("{LEAVE_CHILD}; wait");
    let mut first = a.elbow_command(&["try", "--json", "--", &hangs]).spawn().unwrap();
    eventually(|| project.home("child").exists());
    let mut second = a.elbow_command(&["try", "--", "sh", "check"]);
    second.stdout(Stdio::null()).stderr(fs::File::create(project.home("said")).unwrap());
    let mut second = second.spawn().unwrap();
    eventually(|| fs::read_to_string(project.home("said")).unwrap().contains("Waiting for another trial"));
    assert_eq!(project.runs(), 0);

    first.kill().unwrap();
    first.wait().unwrap();
    assert!(second.wait().unwrap().success());
    wait_for_the_child_to_end(&project);
}

#[test]
fn a_command_s_output_cannot_drive_the_terminal() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    let run =
        a.elbow(&["try", "--", r"test ! -e a || { printf 'no\033]0;title\007\033[2J good\377\n'; false; }"]);
    assert!(
        run.stdout.contains("  no good\u{fffd}\n") && run.stdout.contains("a fails alone on main"),
        "{run:?}"
    );
}

#[test]
fn a_mistyped_command_does_not_replace_the_saved_one_and_a_failed_setup_is_named() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    attempt(&a, 0, &["--save", "--", "true"]);
    attempt(&a, 2, &["--save", "--", "ture"]);
    assert_eq!(attempt(&a, 0, &[])["command"], "true");
    assert_has(&attempt(&a, 2, &["make", "test"])["error"]["hint"], "a command goes after `--`");
    let failed = attempt(&a, 1, &["--setup", "exit 3", "--", "true"]);
    assert_has(&failed["failures"][0]["output"], "The setup failed");
}

#[cfg(unix)]
#[test]
fn a_trial_does_not_pass_without_a_lane_that_could_not_be_read() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    fs::write(project.main().root.join(".git/worktrees/b/index"), "damaged ".repeat(20)).unwrap();
    let found = trial(&a, 2, &[]);
    assert_eq!((each(&found["leftOut"], "lane"), &found["passed"]), (json!(["b"]), &json!(false)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_blames_no_lane_and_the_next_trial_works() {
    let project = Project::new(&[]);
    let [a, _] = ["a", "b"].map(|name| project.lane(name));
    let script = r#"mkdir ~/.cache && mount -t tmpfs -o size=4m none ~/.cache || exit
        attempt() { "$0" try --again -- "$1" > ~/said 2>&1; echo $? $(grep -o 'is full' ~/said); }
        attempt 'test ! -e b || cat /dev/zero > big 2> /dev/null'
        attempt true
        cat /dev/zero > ~/.cache/other 2> /dev/null
        attempt true
        rm ~/.cache/other
        attempt true"#;
    let mut shell = a.command("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_elbow")]);
    let run = Run::from(shell.output().unwrap());
    assert_eq!(run.stdout, "2 is full\n0\n2 is full\n0\n", "{run:?}");
}
