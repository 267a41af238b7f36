//! `elbow init`, what it installs, and `--undo`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::*;

const ALL: [&str; 8] = ["init", "--host", "claude", "codex", "opencode", "gemini", "copilot", "cursor"];

/// Every file, link and folder with its mode, but for git's and Elbow's own state.
fn snapshot(folder: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if folder.ends_with(".git") && !path.file_name().unwrap().to_string_lossy().starts_with("hooks") {
            continue;
        }
        let content =
            fs::read_link(&path).map(|it| it.display().to_string()).or_else(|_| fs::read_to_string(&path));
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            all.extend(snapshot(&path));
        }
        all.insert(path, (metadata.permissions().mode(), content.unwrap_or_default()));
    }
    all
}

fn program(worktree: &Worktree, path: &str, text: &str) {
    worktree.write(path, text);
    fs::set_permissions(worktree.root.join(path), Permissions::from_mode(0o755)).unwrap();
}

fn commit_with(worktree: &Worktree, path: std::ffi::OsString, message: &str) -> Run {
    let mut git = worktree.command("git");
    git.args(["commit", "-qa", "--allow-empty", "-m", message]).env("PATH", path);
    run(git, b"")
}

fn commit(worktree: &Worktree, message: &str) -> Run {
    commit_with(worktree, path_with_elbow(), message)
}

/// Settings as people keep them: with comments, hooks of their own, tabs, CRLF and a byte order mark.
fn lived_in() -> (Sandbox, Worktree, Worktree) {
    let (sandbox, mine, mara) = shop();
    let hook = r#"{ "hooks": [{ "type": "command", "command": "lint" }] }"#;
    mine.write(
        ".claude/settings.json",
        format!("{{\n\t// Ours\n\t\"hooks\": {{ \"Stop\": [{hook}], }},\n}}"),
    );
    mine.write(".gemini/settings.json", "\u{feff}{\r\n    /* Ours */\r\n    \"mcpServers\": {}\r\n}\r\n");
    mine.write("opencode.jsonc", "");
    let home = sandbox.folder("home");
    home.write(
        "dotfiles/codex.toml",
        "# Ours\r\nmodel = 'x'\r\n\r\n[sandbox_workspace_write]\r\nwritable_roots = ['/a']  # Ours\r\n",
    );
    fs::set_permissions(home.root.join("dotfiles/codex.toml"), Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(home.root.join(".codex")).unwrap();
    symlink("../dotfiles/codex.toml", home.root.join(".codex/config.toml")).unwrap();
    program(&sandbox.main, ".git/hooks/pre-commit", "#!/bin/sh\n# Ours\nexec true");
    program(&sandbox.main, ".git/hooks/commit-msg", "#!/usr/bin/env perl\n");
    (sandbox, mine, mara)
}

#[test]
fn init_twice_changes_nothing_and_undo_restores_every_byte() {
    let (sandbox, mine, mara) = lived_in();
    let before = snapshot(&sandbox.root);
    assert_has(
        &mine.elbow(&[&ALL[..], &["--dry-run"]].concat()).stdout,
        &["create .mcp.json", "+ ", "elbow hook gemini"],
    );
    assert_eq!(snapshot(&sandbox.root), before);

    assert_has(&mine.elbow(&ALL).stdout, &[".claude/settings.json", "pre-commit", "/hooks.", "approve"]);
    let wired = snapshot(&sandbox.root);
    assert_has(&mine.read(".claude/settings.json"), &["\t// Ours\n", "\"lint\"", "elbow hook claude"]);
    assert_has(&mine.read(".gemini/settings.json"), &["\u{feff}{\r\n    /* Ours */\r\n", "\"elbow\": {\r\n"]);
    assert_has(&mine.read("../home/dotfiles/codex.toml"), &["# Ours\r\n", "main/.git/elbow\"]  # Ours\r\n"]);
    assert_eq!(sandbox.main.read(".codex/hooks.json"), mine.read(".codex/hooks.json"));
    assert_eq!(mine.json(0, &ALL)["changes"], json!([]));
    assert_eq!(snapshot(&sandbox.root), wired);

    mara.json(0, &["init", "--undo"]);
    assert_eq!(snapshot(&sandbox.root), before);
    assert_has(&mara.elbow(&["init", "--undo"]).stdout, &["nothing to undo"]);
}

#[test]
fn undo_keeps_what_was_edited_since() {
    let (sandbox, mine, _) = lived_in();
    mine.json(0, &ALL);
    let edits = [
        (".claude/settings.json", "\"lint\"", "\"lint --fix\""),
        (".mcp.json", "\"mcpServers\": {", "\"mcpServers\": { \"db\": {},"),
        (".cursor/hooks.json", "\"hooks\": {", "\"hooks\": { \"afterFileEdit\": [],"),
        (".codex/config.toml", "[mcp", "model = 'y'\n[mcp"),
        ("../home/dotfiles/codex.toml", "'/a'", "'/b'"),
        ("../main/.git/hooks/pre-commit", "exec true", "exec make"),
    ];
    edits.iter().for_each(|(file, old, new)| mine.edit(file, old, new));
    mine.edit(".claude/skills/elbow/SKILL.md", "## A task", "## Our way");
    assert_has(&mine.elbow(&["init", "--undo"]).stdout, &["SKILL.md was edited"]);
    for (file, _, new) in edits {
        let text = mine.read(file);
        assert!(
            !text.contains("elbow") && text.contains(new.trim_end_matches([',']).lines().next().unwrap()),
            "{text}"
        );
    }
    assert_has(&mine.read(".cursor/hooks.json"), &["\"version\": 1"]);
    assert!(!mine.read(".claude/settings.json").contains("PreToolUse"));
    assert_has(&mine.read(".claude/skills/elbow/SKILL.md"), &["## Our way"]);
    assert_eq!(sandbox.main.read(".git/hooks/pre-commit"), "#!/bin/sh\n# Ours\nexec make");
}

#[test]
fn undo_in_a_copy_leaves_the_original_wired() {
    let (sandbox, mine, _) = lived_in();
    let unwired = snapshot(&sandbox.main.root).into_values().collect::<Vec<_>>();
    mine.json(0, &ALL);
    let wired = snapshot(&sandbox.root);
    assert!(mine.command("cp").args(["-a", "../main", "../copy"]).status().unwrap().success());
    let copy = sandbox.folder("copy");
    copy.json(0, &["init", "--undo"]);
    assert_eq!(snapshot(&copy.root).into_values().collect::<Vec<_>>(), unwired);
    fs::remove_dir_all(&copy.root).unwrap();
    assert_eq!(snapshot(&sandbox.root), wired);
}

#[test]
fn undo_follows_a_repository_and_a_worktree_that_have_moved() {
    let (sandbox, mine, _) = lived_in();
    let before = snapshot(&sandbox.root);
    let relocate = |[main, mine]: [&str; 2], [new_main, new_mine]: [&str; 2]| {
        sandbox.folder(main).git(&["worktree", "move", &format!("../{mine}"), &format!("../{new_mine}")]);
        fs::rename(sandbox.root.join(main), sandbox.root.join(new_main)).unwrap();
        sandbox.folder(new_main).git(&["worktree", "repair"]);
    };
    mine.json(0, &ALL);
    relocate(["main", "mine"], ["first", "second"]);
    sandbox.folder("first").json(0, &["init", "--undo"]);
    relocate(["first", "second"], ["main", "mine"]);
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn a_file_that_is_written_through_a_link_is_named() {
    let (sandbox, mine, _) = shop();
    let outside = sandbox.folder("outside");
    outside.write("mcp.json", "{}");
    symlink("../outside/mcp.json", mine.root.join(".mcp.json")).unwrap();
    symlink("../outside", mine.root.join(".claude")).unwrap();
    let targets = ["mcp.json", "settings.json", "skills/elbow/SKILL.md"]
        .map(|name| outside.root.join(name).display().to_string());
    let said = mine.elbow(&["init", "--host", "claude", "--dry-run"]).stdout;
    assert_has(&said, &[&format!(".mcp.json -> {}", targets[0]), &targets[1]]);
    let done = mine.json(0, &["init", "--host", "claude"]);
    let mut named: Vec<_> =
        done["changes"].as_array().unwrap().iter().filter_map(|it| it["linkTarget"].as_str()).collect();
    named.sort();
    assert_eq!(named, targets);
}

#[test]
fn a_link_to_nothing_stops_init_before_it_changes_anything() {
    for link in [".mcp.json", ".claude"] {
        let (sandbox, mine, _) = shop();
        symlink("../nowhere", mine.root.join(link)).unwrap();
        let before = snapshot(&sandbox.root);
        assert_has(mine.json(2, &ALL)["error"]["message"].as_str().unwrap(), &[link, "does not exist"]);
        assert_eq!(snapshot(&sandbox.root), before);
    }
}

#[test]
fn settings_that_cannot_be_read_stop_init_before_it_changes_anything() {
    let (sandbox, mine, _) = shop();
    for (text, cause) in [("{ \"hooks\": ", "line 1"), ("{ \"hooks\": [] }", "`hooks` is not an object")] {
        mine.write(".gemini/settings.json", text);
        let before = snapshot(&sandbox.root);
        assert_has(
            mine.json(2, &ALL)["error"]["message"].as_str().unwrap(),
            &[".gemini/settings.json", cause],
        );
        assert_eq!(snapshot(&sandbox.root), before);
    }
}

#[test]
fn only_the_hosts_that_are_found_are_wired() {
    let (sandbox, mine, _) = shop();
    let (home, programs) = (sandbox.folder("home"), sandbox.root.join("home/bin"));
    home.write(".gemini/settings.json", "{}");
    mine.write(".cursor/rules", "");
    program(&home, "bin/codex", "");
    let git = std::env::split_paths(&path_with_elbow()).map(|it| it.join("git")).find(|it| it.exists());
    symlink(git.unwrap(), programs.join("git")).unwrap();
    let mut init = mine.elbow_command(&["init", "--json"]);
    init.env("PATH", programs);
    let answer: Value = serde_json::from_str(&run(init, b"").stdout).unwrap();
    assert_eq!(answer["hosts"], json!(["codex", "gemini", "cursor"]));
    assert_has(&answer["notes"].to_string(), &["Put `elbow` on PATH"]);
}

#[test]
fn hooks_that_were_there_still_run_and_can_still_refuse() {
    const THEIRS: &str = "echo theirs >&2; test ! -e veto";
    let arrangements: [fn(&Worktree); 9] = [
        |main| {
            program(main, ".git/hooks/pre-commit", &format!("#!/usr/bin/env bash\nexec sh -c '{THEIRS}'\n"))
        },
        |main| program(main, ".git/hooks/pre-commit", &format!("#!/usr/bin/env perl\nexec '{THEIRS}';\n")),
        |main| {
            program(main, "scripts/any", &format!("#!/bin/sh\ncase $0 in */pre-commit) {THEIRS};; esac\n"));
            symlink("../../scripts/any", main.root.join(".git/hooks/pre-commit")).unwrap();
        },
        |main| {
            program(main, "tools/git hooks/pre-commit", &format!("#!/bin/sh -e\n{THEIRS}\n"));
            main.git(&["config", "core.hooksPath", "tools/git hooks"]);
        },
        |main| {
            main.write(".husky/pre-commit", THEIRS);
            main.write(".husky/_/h", "sh -e \"$(dirname \"$0\")/../$(basename \"$0\")\" \"$@\"");
            program(main, ".husky/_/pre-commit", "#!/usr/bin/env sh\n. \"$(dirname \"$0\")/h\"");
            main.git(&["config", "core.hooksPath", ".husky/_"]);
        },
        |main| program(main, ".git/hooks/pre-commit", THEIRS),
        |main| {
            program(main, ".git/hooks/dispatch", &format!("#!/bin/sh\n{THEIRS}\n"));
            symlink("dispatch", main.root.join(".git/hooks/pre-commit")).unwrap();
        },
        |main| {
            program(main, "scripts/each", "#!/bin/sh\nfor hook in \"$0\".d/*; do \"$hook\" || exit; done\n");
            program(main, ".git/hooks/pre-commit.d/lint", &format!("#!/bin/sh\n{THEIRS}\n"));
            symlink("../../scripts/each", main.root.join(".git/hooks/pre-commit")).unwrap();
        },
        |main| {
            let by_name = format!("#!/usr/bin/env perl\nexec '{THEIRS}' if $0 =~ m{{/pre-commit$}};\n");
            program(main, "tools/git hooks/pre-commit", &by_name);
            main.git(&["config", "core.hooksPath", "tools/git hooks"]);
        },
    ];
    for arrange in arrangements {
        let (sandbox, _, _) = locked_shop();
        let main = &sandbox.main;
        arrange(main);
        let before = snapshot(&sandbox.root);
        main.json(0, &["init", "--host", "claude"]);
        assert_eq!(main.json(0, &["init", "--host", "claude"])["changes"], json!([]));
        main.edit("cart.py", "sum(", "max(");
        assert_has(&commit(main, "Inside").stderr, &["Elbow refused"]);
        main.write("cart.py", CART);
        main.write("veto", "");
        assert_eq!(commit(main, "Vetoed").code, 1);
        fs::remove_file(main.root.join("veto")).unwrap();
        let run = commit(main, "Fine");
        assert_eq!((run.code, run.stderr.as_str()), (0, "theirs\n"));
        main.json(0, &["init", "--undo"]);
        assert_eq!(snapshot(&sandbox.root), before);
    }
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let (sandbox, mine, _) = shop();
    sandbox.main.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    mine.json(0, &["init", "--host", "claude"]);
    assert_eq!(commit(&mine, "Fine").code, 0);
}

#[test]
fn commits_and_edits_go_ahead_when_elbow_is_missing_broken_or_slow() {
    let (sandbox, _, _) = locked_shop();
    let (main, home) = (&sandbox.main, sandbox.folder("home"));
    main.git(&["config", "core.hooksPath", ".githooks"]);
    main.json(0, &["init", "--host", "claude"]);
    assert!(!main.read(".githooks/pre-commit").contains("PATH"), "teammates share it");
    let settings: Value = serde_json::from_str(&main.read(".claude/settings.json")).unwrap();
    let hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let path = format!("{}/bin:/usr/bin:/bin", home.root.display());
    let hangs = "test \"$2\" != pre-commit || sleep 600";
    for (round, script) in ["", "exit 1", "exit 2", "kill -SEGV $$", hangs].into_iter().enumerate() {
        if !script.is_empty() {
            program(&home, "bin/elbow", &format!("#!/bin/sh\n{script}\n"));
        }
        main.edit("cart.py", "return ", &format!("return {round} + "));
        assert_eq!(commit_with(main, path.clone().into(), "Goes ahead").code, 0, "{script}");
        let mut shell = main.command("sh");
        shell.args(["-c", hook]).env("PATH", &path);
        assert_eq!(run(shell, b"{}").code, 0, "{script}");
    }
}

#[test]
fn a_timeout_program_that_only_sleeps_as_on_windows_lets_no_commit_through() {
    let (sandbox, mine, _) = locked_shop();
    let home = sandbox.folder("home");
    mine.json(0, &["init", "--host", "claude"]);
    program(&home, "bin/timeout", "#!/bin/sh\necho 'ERROR: Invalid syntax.' >&2\nexit 1\n");
    mine.edit("cart.py", "sum(", "max(");
    let path = format!("{}/bin:{}", home.root.display(), path_with_elbow().display());
    assert_has(&commit_with(&mine, path.into(), "Inside the lock").stderr, &["Elbow refused"]);
}

#[test]
fn a_commit_goes_ahead_with_a_warning_when_the_ledger_is_corrupt() {
    let (sandbox, mine, _) = shop();
    mine.json(0, &["init", "--host", "claude"]);
    sandbox.main.write(".git/elbow/ledger.db", "not a database ".repeat(1_000));
    mine.edit("cart.py", "sum(", "max(");
    let run = commit(&mine, "Goes ahead");
    assert_eq!(run.code, 0);
    assert_has(&run.stderr, &["warning[unchecked]", "corrupt"]);
}

#[test]
fn commits_get_their_intent_as_a_trailer_once() {
    let (_sandbox, mine, mara) = shop();
    mine.json(0, &["init", "--host", "claude"]);
    let message = |worktree: &Worktree| worktree.git(&["log", "-1", "--format=%B"]);
    Session::claude(&mine, "s").shell("elbow declare -d 'Round\ntotals'");
    commit(&mine, "Round\n\nReviewed-by: someone");
    commit(&mine, &message(&mine));
    assert_eq!(message(&mine), "Round\n\nReviewed-by: someone\nElbow-Intent: 1 Round totals");
    assert_has(&commit(&mine, "").stderr, &["empty commit message"]);
    commit(&mara, "Elsewhere");
    assert_eq!(message(&mara), "Elsewhere");
}

#[test]
fn a_commit_that_git_would_call_off_is_not_saved_by_the_trailer() {
    let (_sandbox, mine, _) = shop();
    mine.json(0, &["init", "--host", "claude"]);
    mine.json(0, &["declare", "-d", "Round"]);
    mine.write("../template", "Subject\n\n# Why?\n");
    for (round, arguments) in [
        "commit -as",
        "commit -av",
        "commit -as -t ../template",
        "-c commit.template=../template commit -a",
        "-c core.commentChar=; commit -av",
    ]
    .into_iter()
    .enumerate()
    {
        let commit = |editor: &str| {
            let mut git = mine.command("git");
            git.args(arguments.split(' ')).env("PATH", path_with_elbow()).env("GIT_EDITOR", editor);
            run(git, b"")
        };
        mine.write("notes.txt", format!("{round}\n"));
        assert_has(&commit("true").stderr, &["Aborting commit"]);
        assert_eq!(commit("sed -i.bak 1s/^/Written/").code, 0, "{arguments}");
        assert_has(&mine.git(&["log", "-1", "--format=%B"]), &["Written", "Elbow-Intent: 1 Round"]);
    }
}

#[test]
fn doctor_says_what_is_wired_and_warns_when_agents_cannot_start_elbow() {
    let (_sandbox, mine, _) = shop();
    mine.write(".claude/settings.json", "{}");
    // Git and nothing else, whatever hosts this machine has.
    let programs = mine.root.join("../programs");
    fs::create_dir(&programs).unwrap();
    let git = Run::from(mine.command("sh").args(["-c", "command -v git"]).output().unwrap()).stdout;
    symlink(git.trim(), programs.join("git")).unwrap();
    let elbow = |command: &str| {
        let output = mine.elbow_command(&[command, "--json"]).env("PATH", &programs).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let hooks = || {
        let check = elbow("doctor")["checks"].as_array().unwrap().last().unwrap().clone();
        format!("{} {}", check["level"], check["message"])
    };
    assert_has(&hooks(), &["\"ok\"", "`elbow init` would make", "for git, claude"]);
    elbow("init");
    assert_has(&hooks(), &["\"warning\"", "cannot start Elbow"]);
    symlink(env!("CARGO_BIN_EXE_elbow"), programs.join("elbow")).unwrap();
    assert_eq!(hooks(), r#""ok" "wired for git, claude""#);
}
