//! Several agents in one checkout.

use elbow::model::RepoPath;
use elbow::model::ledger::Edited;

use crate::*;

/// Two sessions in `mine`. The first has changed `tax` and added `new/rates.py`; the second has changed `notes.txt`.
fn shared() -> (Sandbox, Worktree, Session, Session) {
    let (sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    first.edit("cart.py", "0.2", "0.3").unwrap();
    first.run("mkdir new && echo 'RATE = 1' > new/rates.py").unwrap();
    second.edit("notes.txt", "one", "two").unwrap();
    (sandbox, mine, first, second)
}

fn is_denied(agent: &Session, script: &str) -> bool {
    denial(&agent.tool("PreToolUse", "Bash", &json!({ "command": script }))).is_some()
}

/// Real git is the judge: each command runs in a copy of the checkout.
#[test]
fn a_git_command_is_denied_exactly_if_it_would_take_anothers_edits() {
    let (sandbox, mine, _, second) = shared();
    let copy = sandbox.folder("copy");
    sandbox.main.git(&["worktree", "add", "-q", "--detach", copy.root.to_str().unwrap()]);
    #[rustfmt::skip]
    let scripts = [
        "git checkout -- .", "git checkout cart.py", "git checkout HEAD -- '*.py'", "git checkout -f", "git restore c*",
        "git checkout -- notes.txt", "git checkout -q --detach", "git restore --staged .", "git restore . ':!cart.py'",
        "git reset --hard", "git reset", "git switch -d --discard-changes main", "git rm -qf cart.py",
        "git stash", "git stash -- notes.txt", "git stash push -um cart.py new", "git stash list", "git stash --staged",
        "git clean -fd", "git clean -f", "git clean -fdn", "git clean -fd -e new", "git clean -fdX",
        "git add new && git stash --staged", "cd new && git checkout -- .", "cd new && git clean -f . && ls",
        "(cd new; ls) && git checkout .", "git -C new restore :/", "sh -c 'true; git reset --hard' 2>&1 | cat",
        "if true; then env A=1 git >/dev/null restore cart.py; fi", "echo git reset --hard",
        "cat <<'END'\ngit reset --hard\nEND", "# git stash\ngit status",
        "git restore {cart.py,notes.txt}", "git restore {notes,notes}.txt", "git clean -f new/{a,{b,rates}}.py",
        "git restore '{cart.py,notes.txt}'", "cd new && cd \"$(git rev-parse --show-toplevel)\" && git checkout .",
        "cd new; git -C `git rev-parse --show-toplevel` restore cart.py", "git rebase --abort",
        "git add -A; git merge --abort", "git checkout new", "git checkout main cart.py", "git checkout -f new",
        "git checkout HEAD@{0} cart.py", "cd new && cd - && git checkout .", "pushd new; popd; git restore cart.py",
        "cd new && (cd ..) && cd - && git restore cart.py", "cd \"$PWD\" && git reset --hard", "git restore $PWD/cart.py",
        "git mv -f notes.txt cart.py", "git mv -f notes.txt new",
        "git commit -am All && git reset --hard", "git commit -m None; git reset --hard",
        "git commit -m Mine notes.txt && git reset --hard", "git commit -m None || git reset --hard",
        "git commit -nam All 2>&1 && git clean -fd", "git add -A && git commit -m All && (ls; git clean -fd)",
        "git add -A && git checkout .", "git add -A && git reset -q && git checkout .", "git add -A && git stash",
        "git add -A typo | cat && git checkout .", "git commit -am All && git reset --hard HEAD~",
        "git commit -am All && git reset -q HEAD~ && git stash", "git commit -am All && git rebase --autostash main",
    ];
    mine.git(&["branch", "new"]);
    for script in scripts {
        copy.git(&["checkout", "-qf", "--detach", "main"]);
        let files = ["cart.py", "new/rates.py", "notes.txt"];
        files.iter().for_each(|path| copy.write(path, mine.read(path)));
        copy.command("bash").args(["-c", script]).output().unwrap();
        let is_lost =
            |path: &&str| std::fs::read_to_string(copy.root.join(path)).ok() != Some(mine.read(path));
        assert_eq!(is_denied(&second, script), files[..2].iter().any(is_lost), "{script}");
    }
    for unclear in ["git checkout -- $FILES", "cd $SOMEWHERE && git reset --hard", "git reset --hard )("] {
        assert!(!is_denied(&second, unclear), "{unclear}");
    }
}

#[test]
fn the_denial_gives_a_narrower_command_that_works_and_a_way_to_allow_it() {
    let (_sandbox, mine, first, second) = shared();
    let reason = second.run("git checkout -- .").unwrap_err();
    assert_has(
        &reason,
        &[&format!("{}'s uncommitted edits in cart.py", first.name()), "elbow release --edits"],
    );
    second.run(reason.split("run `").nth(1).unwrap().split('`').next().unwrap()).unwrap();
    assert_eq!((mine.read("notes.txt").as_str(), mine.read("cart.py").contains("0.3")), ("one\n", true));

    let person = mine.json(0, &["status"])["me"].as_str().unwrap().to_owned();
    mine.json(0, &["say", "Hello"]);
    for name in [String::new(), format!("--as {person}")] {
        assert_has(
            &second.run(&format!("elbow release --edits cart.py {name}")).unwrap(),
            &["another agent's"],
        );
    }
    first.run("elbow release --edits cart.py").unwrap();
    assert!(!is_denied(&second, "git checkout -- .") && is_denied(&second, "git clean -fd"));
    mine.json(0, &["release", "--edits"]);
    assert!(!is_denied(&second, "git clean -fd"));
}

#[test]
fn only_uncommitted_edits_of_other_live_agents_count() {
    let (_sandbox, mine, _) = shop();
    let (parent, other) = (Session::claude(&mine, "s"), Session::claude(&mine, "other"));
    let [child, sibling] = ["a", "b"].map(|id| parent.sub_agent(id));
    let denied = || [&parent, &child, &sibling, &other].map(|agent| is_denied(agent, "git stash"));
    mine.edit("notes.txt", "one", "by a person");
    other.run("ls").unwrap();
    assert_eq!(denied(), [false; 4]);
    parent.edit("cart.py", "math", "os").unwrap();
    assert_eq!(denied(), [false, false, false, true]);
    mine.commit("The parent's");
    assert_eq!(denied(), [false; 4]);
    child.edit("cart.py", "0.2", "0.3").unwrap();
    assert_eq!(denied(), [false, false, true, true]);
    child.fire("SubagentStop", json!({}));
    assert_eq!(
        [&sibling, &other].map(|agent| is_denied(agent, "git stash")),
        [false, true],
        "now its parent's"
    );
    parent.fire("SessionEnd", json!({}));
    assert!(!is_denied(&other, "git stash"));
}

#[test]
fn a_commit_that_takes_in_anothers_edits_is_warned_of_and_refused_if_they_are_locked() {
    let (_sandbox, mine, first, second) = shared();
    let sweep = json!({ "command": "git add -A && git commit -m Mine" });
    let pre_commit = |mut command: Command| {
        command.args(["git-hook", "pre-commit"]);
        run(command, b"")
    };
    assert_has(
        &context(&second.tool("PreToolUse", "Bash", &sweep)),
        &["cart.py, new/rates.py", "-- notes.txt"],
    );
    mine.git(&["add", "-A"]);
    first.shell("elbow lock cart.py:Cart");
    let warned = pre_commit(second.command("elbow"));
    assert!(warned.code == 0 && warned.stderr.contains("uncommitted edits in cart.py"), "{warned:?}");

    first.shell("elbow lock cart.py:tax");
    assert_has(denial(&second.tool("PreToolUse", "Bash", &sweep)).unwrap(), &["has locked cart.py:tax"]);
    assert_eq!(pre_commit(second.command("elbow")).code, 1);
    assert!(!is_denied(&second, "git commit -m Mine -- notes.txt"));
    assert!(is_denied(&second, "git commit -nm Mine") && is_denied(&second, "git merge --continue"));
    // An editor has reported that the person typed inside the lock too.
    let typed = Edited { path: RepoPath::new("cart.py").unwrap(), names: vec!["tax".to_owned()] };
    let person = Engine::open(&mine.root, Identity::default()).unwrap();
    person.ask(typed).unwrap();
    let by_a_person = pre_commit(mine.elbow_command(&[]));
    assert_eq!((by_a_person.code, by_a_person.stderr.as_str()), (0, ""));
}

#[test]
fn one_agents_rename_is_a_stale_use_for_the_other_until_it_is_followed() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    first.edit("cart.py", "def tax", "def levy").unwrap();
    let told = second.run("printf 'from cart import tax\\n\\nDUE = tax(1)\\n' > pay.py").unwrap();
    assert_has(&told, &["warning[stale-use] pay.py:1", &first.name(), "levy"]);
    assert_has(&first.read("notes.txt"), &["warning[stale-use] cart.py:12", &second.name()]);
    second.run("sed -i s/tax/levy/ pay.py").unwrap();
    assert_eq!([&first, &second].map(|agent| agent.fire("Stop", json!({}))), [Value::Null, Value::Null]);
}

#[test]
fn an_agent_keeps_its_stake_in_lines_that_are_rewritten() {
    let (_sandbox, mine, first, second) = shared();
    first.run("git restore cart.py").unwrap();
    first.edit("cart.py", "import math\n", "import math\nA = 'a'\n").unwrap();
    let denied = |agent| ["git restore cart.py", "git clean -f new"].map(|script| is_denied(agent, script));
    second.run("sed -i 's/ = /=/' cart.py new/rates.py").unwrap();
    assert_eq!([denied(&first), denied(&second)], [[true; 2]; 2]);
    second.edit("cart.py", "A=", "B=").unwrap();
    mine.edit("new/rates.py", "RATE=", "RATE  =  ");
    assert_eq!(denied(&second), [true; 2]);

    mine.git(&["restore", "cart.py"]);
    second.edit("cart.py", "import math\n", "import math\nC = 1\n").unwrap();
    mine.git(&["add", "new"]);
    mine.git(&["commit", "-qm", "Rates"]);
    second.run("echo 'MORE = 2' >> new/rates.py").unwrap();
    assert!(!is_denied(&second, "git reset --hard"), "one is undone and the other committed");
}

#[test]
fn an_agent_keeps_its_stake_when_part_of_the_file_is_committed() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    let commit_only = |text: &str| {
        let saved = mine.read("cart.py");
        mine.write("cart.py", text);
        mine.git(&["commit", "-qm", "A part", "cart.py"]);
        mine.write("cart.py", saved);
    };
    first.edit("cart.py", "import math\n", "import math\nimport os\nimport re\n").unwrap();
    first.edit("cart.py", "0.2\n", "0.2\nA = 1\nB = 2\n").unwrap();
    let part = CART.replace("math\n", "math\nimport os\nimport re\n") + "A = 1\n";
    commit_only(&part);
    second.run("sed -i 's/B = /B=/' cart.py").unwrap();
    assert!(is_denied(&second, "git restore cart.py"));

    commit_only(&(part + "B=2\n"));
    second.run("echo 'C = 3' >> cart.py").unwrap();
    assert!(!is_denied(&second, "git restore cart.py"), "all of the first agent's lines are committed");
}

#[test]
fn a_command_that_writes_files_without_naming_them_takes_none_of_a_persons_lines() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    mine.edit("cart.py", "0.2\n", "0.2\nA = 1\n");
    first.run("find . -name '*.py' -exec sed -i s/absent/x/ {} +").unwrap();
    assert!(!is_denied(&second, "git restore cart.py"));

    second.edit("notes.txt", "one", "two").unwrap();
    first.run("find . -name '*.py' -exec sed -i 's/A = /A=/' {} +").unwrap();
    assert_has(&first.run("git restore .").unwrap_err(), &["No file there holds only your edits"]);
    first.edit("cart.py", "A=", "B=").unwrap();
    assert_has(&first.run("git restore .").unwrap_err(), &["No file there holds only your edits"]);
}

#[test]
fn a_stake_follows_a_file_that_another_agent_moves() {
    let (_sandbox, _, _, second) = shared();
    second.run("git mv cart.py basket.py && mv new newer").unwrap();
    let reason = second.run("git reset --hard").unwrap_err();
    assert_has(&reason, &["edits in basket.py", "--worktree -- notes.txt`"]);
    assert!(is_denied(&second, "git clean -fd"));
}

#[test]
fn of_two_commands_that_overlap_the_one_that_names_the_file_or_started_last_has_edited_it() {
    let (_sandbox, mine, _) = shop();
    let [tester, editor] = ["a", "b"].map(|id| Session::claude(&mine, id));
    let hook = |agent: &Session, event, script| agent.tool(event, "Bash", &json!({ "command": script }));
    let denied = |script| [&tester, &editor].map(|agent| is_denied(agent, script));
    hook(&editor, "PreToolUse", "sed -i s/0.2/0.3/ cart.py && pytest");
    hook(&tester, "PreToolUse", "pytest");
    mine.edit("cart.py", "0.2", "0.3");
    hook(&tester, "PostToolUse", "pytest");
    assert_eq!(denied("git restore cart.py"), [true, false]);

    hook(&tester, "PreToolUse", "pytest");
    hook(&editor, "PreToolUse", "make format && pytest");
    mine.edit("notes.txt", "one", "two");
    hook(&tester, "PostToolUse", "pytest");
    assert_eq!(denied("git restore notes.txt"), [true, false]);

    hook(&editor, "PreToolUse", "echo 'A = 1' > new.py && pytest");
    mine.write("new.py", "A = 1\n");
    assert!(is_denied(&tester, "git clean -f"), "the command is still running");
}

#[test]
fn a_shell_edit_inside_another_agents_lock_is_an_error_until_it_is_undone() {
    let (_sandbox, mine, first, second) = shared();
    first.run("elbow lock cart.py:Cart.total").unwrap();
    second.run("sed -i s/math/os/ cart.py").unwrap();
    assert_has(&second.run("sed -i 's/sum(/max(/' cart.py").unwrap(), &["error[locked] cart.py"]);
    mine.git(&["add", "cart.py"]);
    assert_has(&second.run("elbow git-hook pre-commit").unwrap(), &["Elbow refused this commit.\n"]);
    second.run("sed -i 's/max(/sum(/' cart.py").unwrap();
    assert_eq!(second.fire("Stop", json!({})), Value::Null);
}

#[test]
fn a_rename_still_breaks_another_agents_use_once_it_is_committed() {
    for is_one_command in [false, true] {
        let (_sandbox, mine, _) = shop();
        let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
        second.run("printf 'from cart import tax\\n\\nDUE = tax(1)\\n' > pay.py").unwrap();
        if !is_one_command {
            first.edit("cart.py", "def tax", "def levy").unwrap();
        }
        first.run("sed -i s/tax/levy/ cart.py && git commit -qam Levy").unwrap();
        assert_has(&second.read("pay.py"), &["warning[stale-use] pay.py:1", &first.name(), "levy"]);
        second.run("sed -i s/tax/levy/ pay.py").unwrap();
        assert_eq!([&first, &second].map(|agent| agent.fire("Stop", json!({}))), [Value::Null, Value::Null]);
    }
}

#[test]
fn an_agents_commit_does_not_get_another_agents_intent() {
    let (_sandbox, _, first, second) = shared();
    first.run("elbow declare -d Rates").unwrap();
    let message =
        |agent: &Session| agent.run("echo Mine > m && elbow git-hook commit-msg m && cat m && rm m").unwrap();
    assert_eq!([&first, &second].map(|agent| message(agent).contains("Elbow-Intent")), [true, false]);
}

#[test]
fn a_name_that_is_both_a_branch_and_a_folder_is_the_branch() {
    let (_sandbox, mine, first, second) = shared();
    mine.commit("Rates");
    first.edit("new/rates.py", "1", "2").unwrap();
    assert!(is_denied(&second, "git checkout new"));
    mine.git(&["branch", "new"]);
    assert!(is_denied(&second, "git checkout -- new"));
    second.run("git checkout new").unwrap();
    assert_eq!(mine.read("new/rates.py"), "RATE = 2\n");
}

#[test]
fn another_agents_stash_cannot_be_dropped_from_any_worktree() {
    let (sandbox, mine, first, second) = shared();
    let other = sandbox.worktree("other");
    let outsider = Session::claude(&other, "c");
    other.edit("notes.txt", "one", "by a person");
    other.git(&["stash"]);
    second.run("git stash push notes.txt").unwrap();
    first.run("git stash push -m Rate cart.py").unwrap();
    let scripts = [
        "git stash drop",
        "git stash pop stash@{1}",
        "git stash drop 2",
        "git stash clear",
        "git stash apply",
    ];
    let denied = |agent| scripts.map(|script| is_denied(agent, script));
    assert_eq!(denied(&first), [false, true, false, true, false]);
    assert_eq!(denied(&outsider), [true, true, false, true, false]);
    assert!(!is_denied(&outsider, "git stash && make && git stash pop"));

    let reason = second.run("git stash pop").unwrap_err();
    assert_has(&reason, &[&format!("stash@{{0}}, which holds {}'s", first.name())]);
    second.run(reason.split("run `").nth(1).unwrap().split('`').next().unwrap()).unwrap();
    assert_eq!(mine.read("notes.txt"), "two\n");
    first.run("elbow release --edits").unwrap();
    assert!(!is_denied(&outsider, "git stash clear"));
}

#[test]
fn the_narrower_command_leaves_out_files_with_a_persons_lines() {
    let (_sandbox, mine, _, second) = shared();
    mine.edit("notes.txt", "two\n", "two\nby a person\n");
    let advice = || second.run("git checkout .").unwrap_err();
    assert_has(&advice(), &["No file there holds only your edits"]);
    second.run("sed -i s/two/three/ notes.txt").unwrap();
    assert_has(&advice(), &["No file there holds only your edits"]);
    mine.edit("notes.txt", "by a person\n", "");
    assert_has(&advice(), &["git restore -- notes.txt"]);
}

#[test]
fn a_worktree_is_known_by_the_end_of_its_path() {
    let (sandbox, mine, ..) = shared();
    let outsider = Session::claude(&sandbox.worktree("other"), "c");
    let name = mine.root.file_name().unwrap().to_str().unwrap();
    assert!(is_denied(&outsider, &format!("git worktree remove --force {name}")));
    assert!(!is_denied(&outsider, &format!("git worktree remove --force {}", &name[1..])));
}

#[test]
fn an_autostash_in_gits_configuration_counts() {
    let (_sandbox, mine, _, second) = shared();
    let scripts = ["git rebase main", "git pull --rebase", "git pull", "git merge main"];
    let denied = || scripts.map(|script| is_denied(&second, script));
    assert_eq!(denied(), [false; 4]);
    assert!(is_denied(&second, "git -c merge.autostash merge main"));
    mine.git(&["config", "rebase.autoStash", "true"]);
    assert_eq!(denied(), [true, true, false, false]);
    for script in ["git rebase --no-autostash main", "git rebase --continue", "git pull --rebase=false"] {
        assert!(!is_denied(&second, script), "{script}");
    }
    mine.git(&["config", "pull.rebase", "merges"]);
    mine.git(&["config", "merge.autoStash", "true"]);
    assert_eq!(denied(), [true; 4]);
    mine.git(&["config", "pull.autoStash", "false"]);
    assert_eq!(denied(), [true, false, false, true]);
}

#[test]
fn an_abort_is_denied_only_during_a_rebase() {
    let (_sandbox, mine, _) = shop();
    let [first, second] = ["a", "b"].map(|id| Session::claude(&mine, id));
    mine.edit("notes.txt", "one", "two");
    mine.commit("Two");
    mine.command("git").args(["rebase", "--exec", "false", "HEAD~"]).output().unwrap();
    first.edit("cart.py", "0.2", "0.3").unwrap();
    assert_has(&second.run("git rebase --abort").unwrap_err(), &["No narrower command"]);
    mine.git(&["rebase", "--quit"]);
    assert!(!is_denied(&second, "git rebase --abort"));
}
